import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { proposalFor } from './proposal-for.ts';

test("a job that only builds goes after the other jobs' checks, which never see its output in CI", async () => {
  const job = (run: string) => ({ 'runs-on': 'ubuntu-latest', steps: [{ run: 'npm ci' }, { run }] });
  const jobs = { test: job('npm test'), build: job('npm run build'), lint: job('npm run lint') };
  const { config } = await proposalFor({
    'package.json': JSON.stringify({ scripts: { test: 'vitest', build: 'tsup', lint: 'eslint .' } }),
    '.github/workflows/ci.yml': stringify({ name: 'CI', on: 'pull_request', jobs }),
  });
  expect(Object.keys(config.checks)).toEqual(['test', 'lint', 'build']);
});
