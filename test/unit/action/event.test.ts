import { expect, test } from 'vitest';
import { triggerOf } from '../../../src/action/event.ts';
import { issueThread, pullThread } from '../../../src/core/thread.ts';
import { github } from '../../../src/forge/github/index.ts';

const dispatch = (issue: string) => triggerOf({ name: 'workflow_dispatch', payload: { inputs: { issue } } });

test('a dispatch claims the work only when it was queued under the plain number', () => {
  expect(dispatch('42')).toEqual({ thread: issueThread(42) });
  for (const text of ['#42', ' 42', '042']) expect(dispatch(text)).toEqual({ thread: issueThread(42), relay: true });
  expect(() => dispatch('the mean')).toThrow('The `issue` input is not a number.');
  expect(() => dispatch('')).toThrow('The dispatch names nothing to work on.');
});

test("the end of CI wakes this repository's pull request, and not one in a fork", () => {
  const into = (id: number, number: number) => ({ number, base: { repo: { id } } });
  const wake = (...pull_requests: object[]) =>
    triggerOf({ name: 'workflow_run', payload: { repository: { id: 1 }, workflow_run: { pull_requests } } });
  expect(wake(into(2, 7), into(1, 42))).toEqual({ thread: pullThread(42), relay: true });
  expect(wake(into(2, 7))).toBeUndefined();
});

test('GitHub Enterprise Server is refused, and Enterprise Cloud is not', () => {
  const at = (serverUrl: string) =>
    github({ serverUrl, apiUrl: serverUrl, graphqlUrl: serverUrl, owner: 'octo', repo: 'demo', token: 'dummy' });
  for (const server of ['https://github.com', 'https://octo.ghe.com'])
    expect(at(server).engine.runUrl('1')).toBe(`${server}/octo/demo/actions/runs/1`);
  expect(() => at('https://github.example.com')).toThrow('GitHub Enterprise Server');
});
