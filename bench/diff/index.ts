// From the label to a ready pull request, with a change that rewrites many lines of many files.
import assert from 'node:assert/strict';
import { BRANCH, call } from '../../test/support/scene/project.ts';
import type { Figure, Kit } from '../figure.ts';
import { growthOf } from '../scale/growth.ts';
import { modulePath, moduleText } from '../scale/modules.ts';
import { withSite } from '../scale/site.ts';
import { deliver } from '../scale/steps.ts';
import { fixing, oneFalseAlarm, requireNoToolFailed } from '../scale/work.ts';

/** Each counts twice: once removed, once added. */
const LINES = 50;
const RENAME = "find packages -name '*.js' -exec sed -i s/legacyRound/roundHalfEven/ {} +";

/** Every fourth is a test, whose changed lines the product also lists one by one. */
const pathOf = (number: number) => modulePath(number).replace(/js$/, number % 4 === 0 ? 'test.js' : 'js');

export function measure(kit: Kit): Promise<Figure[]> {
  function run(changed: number) {
    const count = changed / (2 * LINES);
    const paths = Array.from({ length: count }, (_, number) => pathOf(number));
    const files = paths.map((path, number): [string, string] => [path, moduleText(number, LINES)]);
    const script = { implement: fixing([call('shell', { command: RENAME })], paths), ...oneFalseAlarm() };
    // Each hunk would cost a test run, until their own time limit. The `time` part counts that.
    const config = { deadlines: { hunks: '0s' } };
    return withSite(kit, { config, files, script }, async (site) => {
      const issue = site.openIssue();
      const steps = await deliver(site, site.label(issue));
      site.requireReady(issue);
      for (const kind of ['implement', 'triage'] as const) requireNoToolFailed(site.asked(kind));
      const linesIn = (diff: string) => diff.match(/^[+-]exports\.step/gm)?.length;
      assert.equal(linesIn(site.github.git.run(['diff', 'main', BRANCH])), changed);
      for (const lens of ['correctness', 'coverage'] as const) {
        const parts = site.asked(lens).filter(({ turn }) => turn === 0);
        assert.equal(linesIn(parts.map(({ briefing }) => briefing).join('\n')), changed, `Lines that ${lens} read`);
      }
      return steps;
    });
  }
  return growthOf(kit, { unit: 'changed lines', usual: 2000, run });
}
