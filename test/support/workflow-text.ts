// Workflow files for tests about CI.
import { stringify } from 'yaml';

export const TEST_JOB = { 'runs-on': 'ubuntu-24.04', steps: [{ uses: 'actions/checkout@v7' }, { run: 'npm test' }] };

export const workflow = (on: unknown, jobs: object = { test: TEST_JOB }, name = 'CI') =>
  stringify({ name, on, jobs }, { aliasDuplicateObjects: false });
