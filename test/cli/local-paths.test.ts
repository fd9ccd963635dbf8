import { expect, test } from 'vitest';
import { unpack } from '../../src/core/packing.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, commit, done, FIXED, finding, PLAN, submit, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';
import { fixIssue, KEY } from './terminal.ts';

test('nothing that a run at a terminal sends to GitHub holds a path of the machine', async () => {
  const scene = await setScene({ config: { review: 'correctness', caps: { rounds: 1 } } });
  const { github, models } = scene;
  const { path: clone, token } = github.clone({ user: 'maintainer' });
  const [home, temporary] = [temporaryFolder(), temporaryFolder()];
  const paths = `Seen in ${clone}/mean.js, ${home}/.nvm/node and ${temporary}/cache.`;
  Object.assign(scene.script, {
    plan: [submit({ ...PLAN, summary: paths })],
    implement: [commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }, paths), done({ summary: paths })],
    correctness: [submit({ findings: [finding({ explanation: paths })] })],
  });
  const { GITHUB_API_URL, GITHUB_SERVER_URL } = github.env;
  const env = { GITHUB_API_URL, GITHUB_SERVER_URL, GH_TOKEN: token, HOME: home, TMPDIR: temporary };
  const ran = await fixIssue(['run', '1', '--approve'], {
    cwd: clone,
    env: { ...env, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: models.url },
  });
  expect(ran.said).toContain('Must-fix findings remain');

  const sent = JSON.stringify([github.requests.map(({ body }) => body), github.log(`main..${BRANCH}`)]);
  const packed = [...sent.matchAll(/fix-issue:data ([\w+/=]+)/g)].map(([, data]) => unpack(data));
  for (const text of [sent, packed.join('')]) {
    expect(text).toContain('Seen in ./mean.js, ~/.nvm/node and $TMPDIR/cache.');
    for (const path of [clone, home, temporary]) expect(text).not.toContain(path);
  }
  // The person at the terminal still sees the real paths.
  expect(ran.said).toContain(`${clone}/mean.js`);
});
