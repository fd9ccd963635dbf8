import { expect, test } from 'vitest';
import { errorsOf, jobsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import { example, setScene } from '../support/scene/index.ts';
import { FIXED, TEST_WITH_REGRESSION } from '../support/scene/project.ts';

test("`validate` proves anybody's pull request with no key, and fails one whose test needs no fix", async () => {
  const scene = await setScene({
    caller: example('proof-only.yml'),
    files: { '.github/fix-issue.yml': null, 'package.json': '{ "scripts": { "test": "node test.js" } }' },
  });
  const { github } = scene;
  const pullWith = (head: string, test: string) => {
    github.commit(head, { 'mean.js': FIXED, 'test.js': test });
    return runOnce(scene, github.label(github.openPull({ head }).number, 'bug'), { secrets: {} });
  };

  const proven = await pullWith('true-fix', TEST_WITH_REGRESSION);
  expect(jobsOf(proven), proven.log).toBe('proof');
  expect(outputsOf(proven, 'validate')).toMatchObject({ passed: 'true', proof: 'proven', untested: '[]' });
  expect(proven.summaries.proof).toMatch(/Proven.*4 == 2/s);

  const refused = await pullWith('idle-test', "require('./mean.js');\n");
  expect(errorsOf(refused)).toEqual([expect.stringContaining('The test passes without the fix.')]);
  expect(refused.summaries.proof).toContain('Lines of existing tests changed: `test.js:3`');
  expect(scene.asked()).toEqual([]);
});
