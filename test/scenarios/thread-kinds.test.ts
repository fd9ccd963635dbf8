// The stages must not take an issue and a pull request for one thread because their numbers are equal.
import { expect, test } from 'vitest';
import { issueThread } from '../../src/core/thread.ts';
import { runPasses } from '../../src/stages/runner.ts';
import { servicesFor, WORKFLOW } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';

/** Shifts the number of every pull request in a value. */
function shifted(value, by: number) {
  if (Array.isArray(value)) return value.map((item) => shifted(item, by));
  if (value?.constructor !== Object) return value;
  const copy = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shifted(item, by)]));
  if (value.kind === 'pull') copy.number += by;
  if (typeof value.pull === 'number') copy.pull += by;
  return copy;
}

/** Shows GitHub's pull request 2 as pull request 1. In a single job, a bare number as an argument is always a pull request's. */
function renumbered(part) {
  return new Proxy(part, {
    get(_target, name) {
      const member = part[name];
      if (name === 'syntax') return { ...member, pullSign: '!' };
      if (name === 'labels' || name === 'reviewThreads') return renumbered(member);
      if (typeof member !== 'function' || name === 'hasWaitedSince') return member;
      return async (...given) =>
        shifted(await member(...given.map((one) => (typeof one === 'number' ? one + 1 : shifted(one, 1)))), -1);
    },
  });
}

test('issue 1 and its pull request 1 each get their own comments, and commands count on both', async () => {
  const scene = await setScene({ config: { approval: 'none', review: 'correctness' } });
  const { github } = scene;
  const run = github.startRun({ name: 'fix-issue', path: WORKFLOW, event: 'issues', actor: 'maintainer' });
  const services = await servicesFor(scene, { ...run, signal: new AbortController().signal }, {});
  const apart = { ...services, forge: renumbered(services.forge), engine: undefined, mode: { kind: 'job' } };
  const command = { verb: 'continue', words: '', by: 'maintainer', evidence: null };
  const markedOn = (number: number) =>
    github.commentsOn(number).flatMap(({ body }) => /<!-- fix-issue:(\w+)/.exec(body)?.[1] ?? []);

  await runPasses(apart, { thread: issueThread(1), command }, () => {});
  expect(scene.ledger().work).toMatchObject({ outcome: 'ready', pull: { number: 1 } });
  expect([github.pull(2).draft, github.reviews.length]).toEqual([false, 1]);

  scene.say('/fix-issue nonsense', { on: 2 });
  scene.say('/fix-issue stop', { on: 2 });
  await runPasses(apart, { thread: issueThread(1) }, () => {});
  expect(scene.ledger().work.outcome).toBe('stopped');
  expect(markedOn(2)).toEqual(['summary', 'round', 'reply']);
  expect(markedOn(1).filter((kind) => kind !== 'call')).toEqual(['ledger', 'plan']);
});
