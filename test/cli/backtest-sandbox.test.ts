import { expect, test } from 'vitest';
import { call } from '../support/scene/project.ts';
import { CONFIG, projectWithPast } from '../unit/cli/backtest/history.ts';

test("the implementer's shell finds nothing later than the bug, in its clone or in the user's", async () => {
  let look = '';
  const project = await projectWithPast(
    {
      implement: ({ turn }) =>
        turn === 0 ? [call('shell', { command: look })] : [call('give_up', { explanation: 'It is beyond me.' })],
    },
    { sandbox: true },
  );
  const lens = '---\npaths: ["*.js"]\n---\nLook at the arithmetic.\n';
  project.write({
    '.github/fix-issue.yml': CONFIG.replace('none', 'correctness'),
    '.github/fix-issue/lenses/numbers.md': lens,
  });
  look = [
    'echo "refs:" $(git for-each-ref --format="%(refname)") $(git remote)',
    'echo "commits:" $(git cat-file --batch-all-objects --batch-check | grep -c commit)',
    'echo "lens:" $(tail -1 .github/fix-issue/lenses/numbers.md)',
    `echo "found:" $(grep -rls "2, 4, [9]\\|the real [f]ix\\|${project.fix}" . ${project.root}) end`,
    `git --git-dir=${project.root}/.git cat-file -t ${project.fix}`,
  ].join('; ');

  const ran = await project.backtest(['--budget', '2', '--json']);
  expect(ran.code, ran.said).toBe(0);
  expect(project.asked('implement')[1].results).toMatch(
    /^refs: refs\/heads\/main refs\/tags\/v1\.0\.0\ncommits: 2\nlens: Look at the arithmetic\.\nfound: end\nfatal: not a git/,
  );
  expect(ran.json().cases[0].results).toMatchObject([
    {
      status: 'finished',
      ready: false,
      resolved: false,
      wronglyReady: false,
      patch: null,
      why: expect.stringContaining('beyond me'),
    },
  ]);
});
