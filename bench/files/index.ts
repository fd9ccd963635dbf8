// From the label to a ready pull request, in a repository of many files that every role searches.
import assert from 'node:assert/strict';
import { call, PLAN, submit } from '../../test/support/scene/project.ts';
import type { Script } from '../../test/support/scene/script.ts';
import type { Figure, Kit } from '../figure.ts';
import { growthOf } from '../scale/growth.ts';
import { modulePath, modules } from '../scale/modules.ts';
import { withSite } from '../scale/site.ts';
import { deliver } from '../scale/steps.ts';
import { fixing, oneFalseAlarm, requireNoToolFailed } from '../scale/work.ts';

const LINES = 10;

function scriptFor(count: number): Script {
  // The glob matches every file. One search matches a line of the last file, and the other every line of them all.
  const looking = [
    call('glob', { pattern: '*.js' }),
    call('grep', { pattern: `step${count - 1}x0\\b` }),
    call('grep', { pattern: 'legacyRound' }),
    call('read', { path: modulePath(7) }),
  ];
  return {
    plan: [looking, submit(PLAN)],
    implement: fixing([...looking, call('shell', { command: 'git status --short' })]),
    ...oneFalseAlarm(looking),
  };
}

export function measure(kit: Kit): Promise<Figure[]> {
  const run = (count: number) =>
    withSite(kit, { files: modules(count, LINES), script: scriptFor(count) }, async (site) => {
      const issue = site.openIssue();
      const steps = await deliver(site, site.label(issue));
      site.requireReady(issue);
      for (const kind of ['plan', 'implement', 'correctness', 'triage'] as const) {
        requireNoToolFailed(site.asked(kind));
        const seen = site.asked(kind).map(({ results }) => results);
        for (const sign of [`[${count + 2 - 300} more files`, `${modulePath(count - 1)}:1:`, '[cut off, with ']) {
          assert.ok(seen.join().includes(sign), `The ${kind} role did not search all ${count} files.`);
        }
      }
      return steps;
    });
  return growthOf(kit, { unit: 'files', usual: 10_000, run });
}
