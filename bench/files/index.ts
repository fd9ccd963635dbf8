// From the label to a ready pull request, in a repository of many files that every role searches.
import assert from 'node:assert/strict';
import { call, PLAN, submit } from '../../test/support/scene/project.ts';
import type { Figure, Kit } from '../figure.ts';
import { growthOf } from '../scale/growth.ts';
import { modulePath, modules } from '../scale/modules.ts';
import { withSite } from '../scale/site.ts';
import { deliver } from '../scale/steps.ts';
import { mending, oneFalseAlarm, requireNoToolFailed } from '../scale/work.ts';

const LINES = 10;

/** The glob matches every file. Of the searches, one matches a single line and the other every line. */
const LOOKING = [
  call('glob', { pattern: '*.js' }),
  call('grep', { pattern: 'exports\\.mean\\b' }),
  call('grep', { pattern: 'legacyRound' }),
  call('read', { path: modulePath(7) }),
];

const script = {
  plan: [LOOKING, submit(PLAN)],
  implement: mending([...LOOKING, call('shell', { command: 'git status --short' })]),
  ...oneFalseAlarm(LOOKING),
};

export function measure(kit: Kit): Promise<Figure[]> {
  const run = (count: number) =>
    withSite(kit, { files: modules(count, LINES), script }, async (site) => {
      const issue = site.openIssue();
      const steps = await deliver(site, site.label(issue));
      site.requireReady(issue);
      for (const kind of ['plan', 'implement', 'correctness', 'triage'] as const) {
        requireNoToolFailed(site.asked(kind));
        const seen = site.asked(kind).map(({ results }) => results);
        for (const more of [count + 2 - 300, count * LINES - 300]) {
          // Fewer than 300 lines are shown where they are long.
          const counts = [...seen.join().matchAll(/\[(\d+) more lines/g)].map(([, lines]) => Number(lines));
          assert.ok(
            counts.some((lines) => lines >= more && lines < more + 300),
            `The ${kind} role did not search all ${count} files.`,
          );
        }
      }
      return steps;
    });
  return growthOf(kit, { unit: 'files', usual: 10_000, run });
}
