import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import * as hostile from '../containment/hostile-words.ts';
import { localProject } from './terminal.ts';

test('hostile text does nothing to the terminal, and the setup gets FIX_ISSUE_SETUP_ENV', async () => {
  const config = stringify({ ...hostile.CONFIG, sandbox: 'none' });
  const project = await localProject(hostile.SCRIPT, { ...hostile.FILES, '.github/fix-issue.yml': config });
  const env = { FIX_ISSUE_SETUP_ENV: `INDEX_TOKEN=${hostile.INDEX_TOKEN}` };
  const { code, said, stdout, stderr, json } = await project.run([hostile.LONG, '--approve', '--json'], { env });

  expect(code, said).toBe(0);
  expect([json().report, stderr]).toEqual([expect.stringContaining('victim'), expect.stringContaining('victim')]);
  hostile.expectNothingRuns(stdout + stderr);
  const kept = readdirSync(join(project.root, '.git/fix-issue'), { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.(json|log)$/.test(path))
    .map((path) => readFileSync(join(project.root, '.git/fix-issue', path), 'utf8'));
  expect(kept.join()).toContain('[REDACTED]');
  hostile.expectNoSecret(kept.join());
});
