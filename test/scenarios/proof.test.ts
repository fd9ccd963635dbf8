import { expect, test } from 'vitest';
import { labelAndApprove } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { commit, doneWithProof, FIXED, finding, PROVEN_FIX, submit } from '../support/scene/project.ts';
import { findingIds } from '../support/scene/script.ts';

test('the pull request shows both runs, the reviewers get them, and a fix pass proves the bug again', async () => {
  const script = { run: `node -e "assert.equal(require('./mean.js').mean([]), 0)"`, shows: 'NaN == 0' };
  const scene = await setScene({
    config: { review: 'correctness' },
    script: {
      implement: PROVEN_FIX,
      correctness: ({ conversation }) => submit({ findings: conversation === 0 ? [finding({ script })] : [] }),
      fix: (asked) => [
        ...commit({ 'mean.js': FIXED.replace('/ values.length', '/ (values.length || 1)') }),
        ...doneWithProof({ findings: findingIds(asked).map((id) => ({ id, outcome: 'fixed', evidence: 'Ran it.' })) }),
      ],
    },
  });
  const runs = await labelAndApprove(scene);
  const [pull] = scene.github.pulls;

  expect(pull, scene.status()).toMatchObject({ draft: false });
  expect(runs.map(({ results }) => results.validate?.value.proof.verdict)).toEqual(['proven', 'proven']);
  expect(pull.body).toMatch(/^(<!--.*-->\s*)+✅ \*\*Proven:/);
  expect(pull.body).toContain('| Without the fix | failed (exit 1) |\n| With the fix | passed |');
  expect(pull.body).toMatch(/Output without the fix.*AssertionError.*4 == 2/s);
  expect(scene.asked('correctness')[0].briefing).toMatch(
    /<proof[^>]*>\n`node test.js` passes with the change.*4 == 2/s,
  );

  // The repro showed the finding, and then its passing closed it with no judge asked.
  expect(scene.asked('triage').map(({ briefing }) => briefing.match(/Result: .*/g)?.at(-1))).toEqual([
    'Result: reproduced.',
  ]);
  expect(scene.github.threads).toMatchObject([{ resolved: true }]);
  expect(scene.asked('fix')[0].briefing).toContain(script.run);
});

test('a bug that no test reaches says so at the top, and what the change does to its own checks is shown to all', async () => {
  const files = { 'package.json': '{ "scripts": { "test": "node test.js" } }' };
  const edits = {
    'mean.js': FIXED,
    'test.js': "require('./mean.js');\n",
    'package.json': '{ "scripts": { "test": "true" } }',
  };
  const scene = await setScene({
    files,
    config: { review: 'coverage' },
    script: {
      implement: [[...commit(edits), ...doneWithProof()], doneWithProof({ noProofBecause: 'It needs a printer.' })],
    },
  });
  await labelAndApprove(scene);
  const [{ body }] = scene.github.pulls;

  expect(scene.asked('implement')[1].results).toContain('No regression test has been seen to fail');
  expect(body).toMatch(/^(<!--.*-->\s*)+> \[!WARNING\]\n> \*\*Not proven\.\*\* .*It needs a printer\./);
  expect(body).toContain(
    '- Lines of existing tests changed: `test.js:3`\n- Changes to what defines a check: `package.json`',
  );
  expect(scene.asked('coverage')[0].briefing).toMatch(
    /Not proven.*<test-changes[^>]*>\n.*test\.js:3\n.*package\.json/s,
  );
  expect(scene.status()).toContain('Proof: not proven.');
});
