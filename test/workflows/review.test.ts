import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

const text = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const { jobs } = parse(text('.github/workflows/review.yml'));
const pipeline = parse(text('.github/workflows/fix-issue.yml')).jobs;
const holders = (words: string) => Object.keys(jobs).filter((job) => JSON.stringify(jobs[job]).includes(words));

test('no job asks for more than callers have been told is enough, which can never grow', () => {
  const enough = ['actions read', 'contents read', 'issues read', 'pull-requests read', 'pull-requests write'];
  const asked = Object.values<{ permissions?: object }>(jobs).flatMap(({ permissions = {} }) =>
    Object.entries(permissions),
  );
  expect(asked.map((scope) => scope.join(' ')).filter((scope) => !enough.includes(scope))).toEqual([]);
});

test("only a job that can write nothing runs the repository's code, and only `ask` also has a checkout and a key", () => {
  for (const words of ['setup-env', 'fix-issue-setup']) expect(holders(words)).toEqual(['review']);
  for (const words of ['actions/checkout@', 'secrets.']) expect(holders(words)).toEqual(['review', 'ask']);
  // With the same concurrency group, a repository that has both workflows gets one answer.
  expect({ ...jobs.ask, permissions: null }).toEqual({ ...pipeline.ask, permissions: null });
  for (const { route } of [jobs, pipeline]) expect(route.steps[0].with.conversation).toBe(true);
  expect(jobs.review.permissions).toEqual({ contents: 'read' });
  expect(jobs.review['cache-mode']).toBe('read');
  expect(jobs.review.steps[0].with).toEqual(pipeline.review.steps[0].with);
});

test("a job that can write checks out only the default branch, and has no step that runs the repository's code", () => {
  const runsNoCode = /^\$\/actions\/(route|classify|plan|retro|approve|publish|finalize-pr|ask)$/;
  const checkout = { ref: `\${{ github.event.repository.default_branch }}`, 'persist-credentials': false };
  // A job that names no permissions has the caller's.
  const writers = [...Object.values(jobs), ...Object.values(pipeline)].filter(
    ({ permissions }) => !permissions || Object.values(permissions).includes('write'),
  );
  expect(writers).toContain(jobs.ask);
  for (const step of writers.flatMap(({ steps }) => steps)) {
    if (step.uses?.startsWith('actions/checkout@')) expect(step.with).toEqual(checkout);
    else expect(step.uses).toMatch(runsNoCode);
  }
});

test("both workflows queue a pull request's claims in one group, and set nothing up for a fork", () => {
  for (const { route, review } of [jobs, pipeline]) {
    expect(route.concurrency.group).toMatch(/^fix-issue-route-\$\{\{ github\.event\.issue\.number \|\| .*\}\}$/);
    expect(route.outputs.fork).toContain('steps.route.outputs.fork');
    expect(review.steps.find(({ uses }) => uses.startsWith('./')).if).toContain("needs.route.outputs.fork != 'true'");
  }
});

test('the manual shows the caller that the tests run, and names every input', () => {
  expect(text('README.md')).toContain(text('examples/review.yml'));
  const inputs = Object.keys(parse(text('.github/workflows/review.yml')).on.workflow_call.inputs);
  expect(inputs.filter((name) => !text('docs/actions.md').includes(`- \`${name}\``))).toEqual([]);
});

test.each(['review.yml', 'review-only.yml', 'review-matrix.yml', 'proof-only.yml'])(
  'the example %s, whose check can be required, reports to a merge queue',
  (name) => {
    const { on } = parse(text(`examples/${name}`));
    expect(Array.isArray(on) ? on : Object.keys(on)).toContain('merge_group');
  },
);
