import { expect, test } from 'vitest';
import { deliver, expectReady, jobsOf, logsOf } from '../support/act/scene.ts';
import { example, KEY, setScene } from '../support/scene/index.ts';
import { BRANCH, commit, done, FIXED, ISSUE } from '../support/scene/project.ts';

const secret = (name: string) => `      ${name}: \${{ secrets.${name.toUpperCase().replaceAll('-', '_')} }}\n`;

test("an App pushes signed commits and opens the pull request, for an umbrella's most urgent sub-issue", async () => {
  const manifest = '{ "dependencies": { "mathjs": "^14" } }';
  const scene = await setScene({
    caller: example('fix-issue.yml') + secret('app-id') + secret('app-private-key'),
    config: { approval: 'none', review: 'none', 'sign-commits': true },
    issue: { title: 'Statistics', body: '' },
    script: {
      implement: [
        [
          ...commit({ '.npmrc': '_authToken=made-up-for-this-test' }),
          ...commit({ 'mean.js': FIXED, 'package.json': manifest }),
        ],
        done(),
      ],
    },
  });
  const { github } = scene;
  for (const issue of [{ title: 'The median is slow' }, { ...ISSUE, labels: ['P1'] }]) {
    github.issue(github.openIssue(issue).number).parent = 1;
  }
  const { id, key, login } = github.addApp({ contents: 'write', 'pull-requests': 'write' });
  github.signatureRules.set(BRANCH, 'ruleset');
  const secrets = { ANTHROPIC_API_KEY: KEY, APP_ID: `${id}`, APP_PRIVATE_KEY: key };
  const runs = await deliver(scene, scene.label(), { secrets });

  expect(runs.map(jobsOf), logsOf(runs)).toEqual(['route plan implement validate publish finalize']);
  expectReady(scene);
  expect(scene.asked('implement')[1]?.results).toContain('Line 1 of `.npmrc` holds what looks like a secret');
  expect(github.pushes).toMatchObject([{ actor: login }]);
  expect(github.pull(4)).toMatchObject({ user: login, body: expect.stringContaining('Fixes #3\n\nPart of #1') });
  expect(github.pull(4).body).toContain('**New dependencies:**\n\n- `mathjs` `^14` in `package.json`');
  expect(scene.marked('fix-issue:remaining')).toMatchObject([
    { issue: 1, body: expect.stringContaining('What remains:\n\n- #2 The median is slow') },
  ]);
  expect(github.liveTokens(login)).toBe(0);
});
