// A small project with a history: real fixes, and commits that only look like one.
import { join } from 'node:path';
import { fixIssue, type Invocation, scriptedModels, start } from '../../../cli/terminal.ts';
import { BUGGY, FIXED } from '../../../support/scene/project.ts';
import type { Script } from '../../../support/scene/script.ts';
import { type Checkout, type Files, newRepository } from '../../workspace/clone.ts';

export const CONFIG = 'review: none\nsetup: none\nchecks: { test: sh run-tests.sh }\nbudget: 2\n';

export const FIRST_FILES = {
  'run-tests.sh': 'for file in test/*.js; do node "$file" || exit; done\n',
  'mean.js': BUGGY,
  'test/mean.js': "const assert = require('node:assert');\nconst { mean } = require('../mean.js');\n",
  // Today's configuration is what counts, and this one would be refused.
  '.github/fix-issue.yml': 'no-such-setting: 1\n',
};

export const HIDDEN_LINE = "assert.equal(mean([2, 4, 9]), 5, 'the mean of three numbers is off');";
export const REAL_FIX = {
  'mean.js': `${FIXED}// the real fix\n`,
  'test/mean.js': `${FIRST_FILES['test/mean.js']}${HIDDEN_LINE}\n`,
};

export function commitAs(checkout: Checkout, message: string, files: Files): string {
  checkout.write(files);
  checkout.git('add', '--all');
  checkout.git('commit', '--quiet', '--message', message);
  return checkout.git('rev-parse', 'HEAD');
}

export async function projectWithPast(script: Script = {}, { sandbox = false } = {}) {
  const checkout = newRepository(FIRST_FILES);
  const base = checkout.git('rev-parse', 'HEAD');
  checkout.git('tag', 'v1.0.0');
  const fix = commitAs(checkout, 'Fix the mean by dividing by the length', REAL_FIX);
  checkout.git('tag', 'v1.0.1');
  commitAs(checkout, 'Set up fix-issue', { '.github/fix-issue.yml': `${CONFIG}${sandbox ? '' : 'sandbox: none\n'}` });
  const { env, asked } = await scriptedModels(script);
  const where = (more: Invocation = {}) => ({ cwd: checkout.root, ...more, env: { ...env, ...more.env } });
  return {
    ...checkout,
    base,
    fix,
    env,
    asked,
    storeFolder: join(checkout.root, '.git/fix-issue/backtest'),
    begin: (flags: string[]) => start(['backtest', ...flags], where()),
    backtest: (flags: string[], more?: Invocation) => fixIssue(['backtest', ...flags], where(more)),
  };
}
