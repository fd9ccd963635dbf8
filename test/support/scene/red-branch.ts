// A default branch whose CI has turned red.
import type { GitHub } from '../github/index.ts';

export const CI_FILE = {
  '.github/workflows/ci.yml':
    'name: CI\non: [push, pull_request]\njobs:\n  test:\n    runs-on: ubuntu-24.04\n    steps:\n      - run: node --test\n',
};

export const logOf = (test: string, more = '') =>
  [
    `✖ ${test} (${(Math.random() * 9).toFixed(3)}ms)`,
    '  AssertionError: 4 == 2',
    more,
    '##[error]Process completed with exit code 1.',
  ].join('\n');

/** Pushes a commit to `main`. Its CI passes, or fails with the log. */
export function push(github: GitHub, message: string, log?: string, details = {}) {
  github.commit('main', { 'README.md': `# ${message}\n` }, { message });
  const jobs = [{ name: 'test', conclusion: log === undefined ? 'success' : 'failure', log }];
  const run = github.startCi('main', jobs, { event: 'push', ...details });
  return Object.assign(run, { url: `${github.serverUrl}/octo/demo/actions/runs/${run.id}` });
}
