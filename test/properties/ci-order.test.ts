// The rules for the next step, under any order of CI's events, pushes and changes of base. `PROPERTY_RUNS` runs more.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureKey } from '../../src/core/ci/verdict.ts';
import { Config } from '../../src/core/config/config.ts';
import { currentCiVerdict, withCiVerdict } from '../../src/core/ledger/ci-state.ts';
import { newLedger, newWork } from '../../src/core/ledger/ledger.ts';
import { nextStep } from '../../src/core/ledger/next-step.ts';
import { outcomeLabel } from '../../src/core/ledger/outcome-label.ts';
import { readiness } from '../../src/core/ledger/readiness.ts';

const RUNS = { seed: 20_260_101, numRuns: Number(process.env.PROPERTY_RUNS ?? 2000) };
const config = Config.parse({});
const MINUTE = 60_000;

/** Two workflows and an outside CI are expected. A CLA bot reports as well. */
const WORKFLOWS = ['test', 'lint'];
const EXPECTED = [...WORKFLOWS, 'ci/outside'];
const EXPECTATION = {
  workflows: WORKFLOWS.map((name) => ({ name, path: name, start: 'yes', jobs: [{ name }] })),
  outside: [{ name: 'ci/outside', always: true }],
};

/** What is true of a change: what our checks say, and which CI check fails on it. */
const Change = fc.record({
  checks: fc.constantFrom('passed', 'passed', 'inconclusive', 'failed'),
  failsInCi: fc.constantFrom(null, null, null, ...EXPECTED),
});
const Event = fc.oneof(
  { weight: 12, arbitrary: fc.record({ report: fc.constantFrom(...EXPECTED, 'license/cla') }) },
  { weight: 4, arbitrary: fc.record({ wait: fc.constantFrom(1, 2, 11, 40) }) },
  { weight: 8, arbitrary: fc.constant({ wake: true }) },
  { weight: 1, arbitrary: fc.record({ push: Change }) },
  {
    weight: 1,
    arbitrary: fc.record({ rebase: fc.constantFrom('base', 'mergeBase'), checks: Change.map(({ checks }) => checks) }),
  },
);

/** A pull request of ours, and the least of the stages that acts on `nextStep`'s answers. */
function worldOf(first) {
  let [now, serial] = [0, 0];
  const id = () => (++serial).toString(16).padStart(40, '0');
  const basis = { head: id(), base: 'main', mergeBase: id() };
  const world = { change: first, reported: new Map(), draft: true, ciIsOlder: false, labelled: false };
  const seen = { checked: '', reviewed: '' };
  let work = { ...newWork({ requester: 'octo', base: 'main', budget: 15 }), pull: { number: 2, ours: true } };

  const checks = () =>
    [...world.reported].map(([name, state]) => ({
      ...{ name, state, url: null, summary: '', purpose: name === 'license/cla' ? 'chore' : undefined },
      run: WORKFLOWS.includes(name) ? { id: 1, attempt: 1, workflow: name, path: name, wakesUs: true } : null,
    }));
  const situation = () => ({
    ...{ config, now, commands: [], ledger: newLedger(work), plan: { state: 'intact' } },
    issue: { open: true, labelled: false },
    branch: { head: basis.head, harmless: true },
    pull: { state: 'open', ...basis, draft: world.draft },
    ci: { checks: checks(), required: [], expected: EXPECTATION },
  });

  /** Takes steps until the work rests, or would poll CI. */
  function wake(): void {
    for (let steps = 0; steps < 12; steps++) {
      const facts = situation();
      const { ledger, step } = nextStep(facts);
      work = ledger.work;
      world.labelled = outcomeLabel(work, step, facts) === 'ready-for-merge';
      if (step.kind !== 'pass') return;
      if (step.task === 'demote') {
        world.draft = true;
        work = { ...work, promoted: null, demoting: false };
      } else if (step.pass === 'recheck') {
        const status = world.change.checks;
        const failure = status === 'failed' ? { message: 'It fails.' } : undefined;
        work = { ...work, validation: { ...basis, checks: [{ status }], failure } };
        seen.checked = JSON.stringify(basis);
      } else if (step.pass === 'review') {
        work = { ...work, review: { head: basis.head, gaps: [], findings: [], posted: true, stale: false } };
        seen.reviewed = JSON.stringify(basis);
      } else {
        const ci = currentCiVerdict(work, facts);
        work = withCiVerdict(work, ci, facts);
        // The judge blames nothing on the change.
        if (ci.state === 'red') work.ci.judged = { key: failureKey(ci.checks), failures: [] };
        if (ci.mustPoll) return;
        if (readiness(work, ci.state, config).is !== 'yes') continue;
        world.draft = false;
        work = { ...work, promoted: work.head };
      }
    }
    throw new Error('The work neither rests nor waits');
  }

  function happen(event): void {
    if (event.wake) wake();
    now += (event.wait ?? 0) * MINUTE;
    if (event.report) {
      const result = world.change.failsInCi === event.report ? 'failed' : 'passed';
      world.reported.set(event.report, world.reported.has(event.report) ? result : 'pending');
    }
    if (event.push) {
      basis.head = id();
      Object.assign(world, { change: event.push, reported: new Map(), ciIsOlder: false });
    }
    if (event.rebase) {
      // Unless a run has seen the last push, a merge base that moves after it looks just like "Update branch".
      if (event.rebase === 'mergeBase' && work.head !== basis.head) wake();
      basis[event.rebase] = id();
      Object.assign(world, { change: { ...world.change, checks: event.checks }, ciIsOlder: true });
    }
  }

  const saysReady = () => [work.outcome === 'ready', !world.draft, world.labelled];
  const isSeen = () => Object.values(seen).every((key) => key === JSON.stringify(basis));
  wake();
  return { world, happen, saysReady, isSeen };
}

const checksAllow = ({ change, ciIsOlder }) =>
  change.checks === 'passed' || (change.checks === 'inconclusive' && !ciIsOlder);

test('in any order of events, ready is said only of a change that has earned it, and in the end of every such change', () => {
  const endings = { ready: 0, notReady: 0 };
  const holds = fc.property(Change, fc.array(Event, { maxLength: 60, size: 'max' }), (first, events) => {
    const { world, happen, saysReady, isSeen } = worldOf(first);
    const theRest = [...EXPECTED, ...EXPECTED].map((report) => ({ report }));
    for (const event of [...events, ...theRest, { wake: true }, { wait: 2 }, { wake: true }]) {
      happen(event);
      if (!event.wake || !saysReady().includes(true)) continue;
      expect(EXPECTED.map((name) => world.reported.get(name))).toEqual(['passed', 'passed', 'passed']);
      expect([checksAllow(world), isSeen()]).toEqual([true, true]);
    }
    // A push and a change of base between two runs have no known order, so CI may not be taken for the newer.
    const isOrderUnknown = world.change.checks === 'inconclusive' && events.some(({ rebase }) => rebase === 'base');
    const isEarned = checksAllow(world) && world.change.failsInCi === null;
    if (!isEarned || !isOrderUnknown) expect(saysReady()).toEqual([isEarned, isEarned, isEarned]);
    endings[saysReady()[0] ? 'ready' : 'notReady']++;
  });
  fc.assert(holds, RUNS);
  expect(Math.min(endings.ready, endings.notReady)).toBeGreaterThan(RUNS.numRuns / 10);
});
