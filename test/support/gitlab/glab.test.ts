// GitLab's own command line reads from the test double, as a check by a client that knows nothing of this project.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch } from '../launcher.ts';
import { startScenario } from './scenario.ts';

test('glab reads an issue, its notes and a merge request', async () => {
  const { gitlab } = await startScenario({ settings: { visibility: 'private', maxPerPage: 2 } });
  gitlab.openIssue({ title: 'It crashes', description: 'On start.', labels: ['bug'], user: 'reporter' });
  for (const body of ['First note', 'Second note', 'Third note']) gitlab.comment('#1', body);
  gitlab.setCi([{ name: 'test' }]);
  const head = gitlab.commit('fix', { 'a.txt': 'one\n' });
  gitlab.openMergeRequest({ branch: 'fix', title: 'Draft: Do not crash', description: 'Closes #1' });
  gitlab.commentOnLine(1, 'A finding', { path: 'a.txt', line: 1 });

  const { folder } = gitlab.project.site;
  const { host } = new URL(gitlab.host);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    GLAB_CONFIG_DIR: join(folder, 'glab'),
    GITLAB_HOST: gitlab.host,
    GITLAB_API_HOST: host,
    API_PROTOCOL: 'http',
    GITLAB_TOKEN: gitlab.token(),
    GLAB_CHECK_UPDATE: 'false',
    GLAB_SEND_TELEMETRY: 'false',
    NO_COLOR: '1',
  };
  async function glab(command: string) {
    const { exitCode, stdout, stderr } = await launch(['glab', ...command.split(' '), '--repo', gitlab.path], {
      cwd: folder,
      env,
    });
    expect(exitCode, `${stderr}`).toBe(0);
    return `${stdout}`;
  }

  const issue = await glab('issue view 1 --comments --per-page 2 --page 2');
  for (const part of ['It crashes', 'On start.', 'bug', 'reporter', 'Third note']) expect(issue).toContain(part);
  expect(await glab('mr view 1 --comments')).toMatch(/Do not crash.*Closes #1.*A finding/s);
  expect(JSON.parse(await glab('mr view 1 --output json'))).toMatchObject({
    draft: true,
    source_branch: 'fix',
    diff_refs: { head_sha: head },
    head_pipeline: { status: 'success' },
  });
});
