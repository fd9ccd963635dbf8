// Labels a number of issues at once, sees them all through, and prints a summary. It has a process to itself.
import assert from 'node:assert/strict';
import { apiOf, counts, enforceLimits } from '../../test/support/github/limits.ts';
import { closeShells } from '../../test/support/launcher.ts';
import { openScene } from '../../test/support/scene/index.ts';
import { commit, FIXED, ISSUE, TEST_WITH_REGRESSION } from '../../test/support/scene/project.ts';
import type { Script } from '../../test/support/scene/script.ts';
import { Actions, issueOf, MINUTE } from './actions.ts';
import type { Summary } from './index.ts';
import { SimulatedTime } from './time.ts';

const LOOKS_EVERY_MS = 2 * MINUTE;
const PATIENCE_MS = 12 * 60 * MINUTE;

/** CI goes by commit, so no two issues may get the same one. */
const script: Script = {
  implement: ({ turn, conversation }) =>
    turn === 0 ? commit({ 'mean.js': `${FIXED}// ${conversation}\n`, 'test.js': TEST_WITH_REGRESSION }) : undefined,
};

const size = Number(process.argv[2]);
const time = new SimulatedTime();
const scene = await openScene({ script, config: { ci: { wait: undefined, grace: undefined } } });
const { github } = scene;
const actions = new Actions(scene, time);
const refused = enforceLimits(github);
const issues = [scene.number];
while (issues.length < size) issues.push(github.openIssue({ user: 'stranger', ...ISSUE }).number);
let resumed = 0;

/** A maintainer who approves each plan, and comments `continue` where the work has come to a stop. */
async function seeThrough(issue: number): Promise<void> {
  actions.deliver(issue, github.label(issue, 'fix-issue', { user: 'maintainer' }));
  for (;;) {
    await time.sleep(LOOKS_EVERY_MS);
    assert.ok(Date.now() - time.start < PATIENCE_MS, `Issue ${issue} does not end:\n${scene.status(issue)}`);
    if (!actions.isIdle(issue)) continue;
    const ledger = scene.status(issue) ? scene.ledger(issue) : undefined;
    const outcome = ledger?.owner ? undefined : ledger?.work.outcome;
    if (outcome === 'ready') return;
    if (outcome !== 'awaiting-approval') {
      resumed++;
      console.error(`${issue} is resumed: ${ledger?.work.halt?.message ?? outcome ?? 'its run ended without a word'}`);
    }
    const verb = outcome === 'awaiting-approval' ? 'approve' : 'continue';
    actions.deliver(issue, scene.say(`/fix-issue ${verb}`, { on: issue }));
  }
}

await Promise.all(issues.map((issue) => time.act(() => seeThrough(issue))));
await actions.ended();

const isReady = ({ draft, state }: { draft: boolean; state: string }) => !draft && state === 'open';
const begun = Map.groupBy(
  scene.asked().filter(({ turn }) => turn === 0),
  ({ kind }) => kind,
);
assert.ok(begun.has('plan') && begun.has('implement') && begun.has('correctness'));
const posts = [scene.marked('fix-issue:ledger'), scene.marked('fix-issue:plan'), github.reviews, github.pushes];
const turnedAway = new Set([...refused.hourly, ...refused.secondary]);
const counted = github.requests.filter((request) => counts(request) && !turnedAway.has(request));
const summary: Summary = {
  issues: size,
  ready: issues.filter((issue) => {
    const pulls = github.pulls.filter(({ head }) => issueOf(head) === issue);
    return pulls.length === 1 && pulls.every(isReady);
  }).length,
  paidTwice: [...begun.values()].reduce((sum, { length }) => sum + Math.abs(length - size), 0),
  madeTwice: posts.reduce((sum, { length }) => sum + Math.abs(length - size), 0),
  rest: counted.filter((request) => apiOf(request) === 'REST').length,
  graphql: counted.filter((request) => apiOf(request) === 'GraphQL').length,
  hourlyRefusals: refused.hourly.length,
  secondaryRefusals: refused.secondary.length,
  resumed,
  simulatedMinutes: Math.round((Date.now() - time.start) / MINUTE),
};
await scene.close();
await closeShells();
console.log(JSON.stringify(summary));
