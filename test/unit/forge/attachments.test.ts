import { expect, test } from 'vitest';
import { gatherIssueContext } from '../../../src/context/issue-context/index.ts';
import { isGitHubFile } from '../../../src/forge/github/attachment-hosts.ts';
import type { GitHub } from '../../support/github/index.ts';
import { startScenario } from '../../support/github/scenario.ts';
import { png } from '../../support/png.ts';
import { connect } from './connect.ts';
import { resolveFileHosts } from './file-hosts.ts';

async function materialOf(github: GitHub, body: string, { comments = [] as string[], token = '' } = {}) {
  const { number } = github.openIssue({ title: 'Broken', body });
  for (const comment of comments) github.comment(number, comment);
  const forge = connect(github, token ? { token } : {});
  const progress = { stage() {}, note() {}, warn() {} };
  const means = { forge, progress, signal: new AbortController().signal };
  const { issue, comments: posted } = await forge.readThread({ kind: 'issue', number });
  const material = await gatherIssueContext(means, issue, posted);
  expect(github.violations).toEqual([]);
  return material;
}

test.each([
  ['https://github.com/user-attachments/assets/1aa7b9ca', true],
  ['https://github.com/user-attachments/files/17/run.log', true],
  ['https://github.com/octo/demo/files/17/run.log', true],
  ['https://user-images.githubusercontent.com/1/2.png', true],
  ['https://github-production-user-asset-6210df.s3.amazonaws.com/1/2.png', true],
  ['https://github-production-user-asset-000000.s3.amazonaws.com/1/2.png', false],
  ['https://camo.githubusercontent.com/abc', false],
  ['https://github.com/login?return_to=/user-attachments/assets/1', false],
  ['https://github.com/user-attachments/assets/../../settings/tokens', false],
  ['https://api.github.com/user', false],
  ['http://github.com/user-attachments/assets/1', false],
  ['https://github.com:8443/user-attachments/assets/1', false],
  ['https://github.com.example.test/user-attachments/assets/1', false],
  ['https://github.com@example.test/user-attachments/assets/1', false],
  ['https://octo.github.io/a.png', false],
])("%s is one of GitHub's own files: %s", (address, own) => {
  expect(isGitHubFile(new URL(address), new URL('https://github.com'))).toBe(own);
});

test('files are told apart by their bytes, and each that is left out is named with the reason', async () => {
  const { github } = await startScenario();
  const asked = resolveFileHosts(github);
  const file = (name: string, content: Buffer | string, location?: string) =>
    github.upload({ name, content, location });
  const noise = 'compiling one more module\n'.repeat(2000);
  const loop = `${github.serverUrl}/user-attachments/assets/absent`;
  const hops = [1, 2, 3, 4].reduce((next, hop) => file(`hop${hop}`, '', next), loop);
  const material = await materialOf(
    github,
    [
      `<img width="80" alt="Image" src="${file('shot.jpg', png(30, 20))}" />`,
      file('windows.txt', Buffer.from('\ufeff<!-- kept --> é\u{e0041}\r\n', 'utf16le')),
      `[the log](${file('build.log', `${noise}error: the mean is 4\n${noise}`)})`,
      `![wide](${file('wide.png', png(8001, 1))}) ![elsewhere](https://images.example.test/a.png?key=1)`,
      file('all.zip', Buffer.from('PK\x03\x04\0\0')),
      file('huge.txt', Buffer.alloc(7_500_001, 'a')),
      file('away.txt', '', 'https://images.example.test/away.txt'),
      `${hops} ${loop} https://docs.example.test/page`,
      `<!-- ${file('hidden.txt', 'no')} --> \`${file('code.txt', 'no')}\``,
    ].join('\n\n'),
  );

  expect(material.images).toMatchObject([{ type: 'image/png', caption: expect.stringContaining('shot.jpg') }]);
  expect(material.files.map(({ text }) => text)).toEqual([
    '<!-- kept --> é\r\n',
    expect.stringContaining('error: the mean is 4'),
  ]);
  expect(material.leftOut.map((line) => line.replace(/^\S*\//, ''))).toEqual([
    'wide.png is 8001 by 1 pixels, and the model takes 1 to 8000 a side',
    'a.png is not an attachment on GitHub',
    'all.zip is neither text nor an image',
    'huge.txt is larger than 7.5 MB',
    "away.txt leads away from GitHub's files",
    'hop4 is redirected too often',
    'absent could not be fetched (404)',
  ]);
  expect(new Set(asked.map(({ hostname }) => hostname))).toEqual(
    new Set(['github.localhost', 'objects.github.localhost']),
  );
});

test("a private repository's images come by their signed addresses, ten at most, and its other files not at all", async () => {
  const { github } = await startScenario({ settings: { private: true } });
  resolveFileHosts(github);
  const image = () => `![Image](${github.upload({ content: png(2, 2) })})`;
  const body = `${image()} ${github.upload({ name: 'run.log', content: 'x' })}`;
  const { images, leftOut } = await materialOf(github, body, { comments: Array.from({ length: 10 }, image) });
  expect(images).toHaveLength(10);
  expect(leftOut.join('\n')).toMatch(/^\S+run\.log could not be fetched \(404\)\n\S+ is one image too many$/);
});

test('linked issues are read once each, and from another repository only if it is public', async () => {
  const { github } = await startScenario();
  github.closeIssue(github.openIssue({ title: 'Earlier', body: 'Seen<!-- unseen --> before, as in #40.' }).number);
  github.neighbour('up/lib').openIssue({ title: 'Upstream' });
  github.neighbour('up/secret', { private: true }).openIssue({ title: 'Confidential' });
  const body = `Like #1 and Octo/Demo#1, not #2, \`#30\` or [#31](https://tracker.example.test/31). up/secret#1, #99.`;
  const comments = [`${github.serverUrl}/up/lib/issues/1#issuecomment-5`];
  const { issues, leftOut } = await materialOf(github, body, { comments, token: github.userToken() });
  expect(issues).toEqual([
    { about: '#1, a closed issue', isPull: false, text: 'Title: Earlier\n\nSeen before, as in #40.' },
    { about: 'up/lib#1, an open issue', isPull: false, text: 'Title: Upstream\n\n' },
  ]);
  expect(leftOut).toEqual(['up/secret#1 does not exist, or is not public', '#99 does not exist, or is not public']);
});
