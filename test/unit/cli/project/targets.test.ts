// Which server a host setting, a remote or an argument leads to, and which token goes there.
import { expect, test } from 'vitest';
import { chooseRemote, parseRemotes } from '../../../../src/cli/project/remotes.ts';
import { readSites } from '../../../../src/cli/project/site.ts';
import { parseTarget } from '../../../../src/cli/project/target.ts';
import { redact } from '../../../../src/text/redact.ts';
import { allowedVariables } from '../../../../src/workspace/sandbox/variables.ts';

const HUB = { GH_TOKEN: 'hub' };
const LAB = { GITLAB_TOKEN: 'lab' };
const BOTH = { ...HUB, ...LAB };
const OWN = { ...BOTH, GITLAB_HOST: 'https://code.example.com:8443/git' };
const OWN_URL = OWN.GITLAB_HOST;
const [ON_HUB, ON_LAB] = ['git@github.com:acme/demo.git', 'git@gitlab.com:acme/demo.git'];
const PANEL = encodeURIComponent(btoa('{"iid":"12","full_path":"a/b","id":3456}'));

/** The project's URL, and the token that it would be sent. */
const shown = (address) => address && `${address.site.serverUrl}/${address.path} ${address.site.token ?? 'no token'}`;

function read(argument: string, environment, remoteUrls: string[] = []) {
  const sites = readSites(environment);
  return parseTarget(argument, { sites, remotes: parseRemotes(remoteUrls, sites) });
}

test.each([
  [undefined, 'https://gitlab.com'],
  [' ', 'https://gitlab.com'],
  ['Code.Example.com', 'https://code.example.com'],
  ['code.example.com:8443/git/', 'https://code.example.com:8443/git'],
  ['https://code.example.com:443/api/v4/', 'https://code.example.com'],
  ['http://localhost:8080', 'http://localhost:8080'],
  ['http://127.0.0.1:8080/git\n', 'http://127.0.0.1:8080/git'],
  ['http://[::1]:8080', 'http://[::1]:8080'],
])('GITLAB_HOST=%j is %s', (GITLAB_HOST, serverUrl) => {
  expect(readSites({ ...LAB, GITLAB_HOST }).gitlab).toMatchObject({ serverUrl, token: 'lab' });
});

test.each([
  [{ GITLAB_HOST: 'http://code.example.com' }, 'unencrypted'],
  [{ GITLAB_HOST: 'http://localhost.example.com' }, 'unencrypted'],
  [{ GITLAB_HOST: 'http://127.0.0.1.example.com' }, 'unencrypted'],
  [{ GITLAB_HOST: 'ssh://code.example.com' }, 'neither the name nor the URL'],
  [{ GITLAB_HOST: 'git@code.example.com' }, 'neither the name nor the URL'],
  [{ GITLAB_HOST: 'two words' }, 'neither the name nor the URL'],
  [{ GITLAB_HOST: 'github.com' }, 'not a GitLab server'],
  [{ GITLAB_TOKEN: 'ghp_short' }, "one of GitHub's tokens"],
  [{ GITLAB_TOKEN: 'la b' }, 'a stray character'],
])('with %j no token goes to any GitLab, and GitHub still works', (environment, cause) => {
  const { gitlab, github } = readSites({ ...BOTH, ...environment });
  expect([gitlab.token, gitlab.obstacle?.cause, github.token]).toEqual([
    undefined,
    expect.stringContaining(cause),
    'hub',
  ]);
});

test("GitLab's token is not sent to GitHub, is redacted, and is kept from commands even if they ask for it", () => {
  expect(readSites({ GH_TOKEN: 'glpat-x' }).github.token).toBeUndefined();
  const environment = { GITLAB_TOKEN: 'an-older-kind-of-token', OTHER: 'passed' };
  readSites(environment);
  const shaped = ['glpat', `${'a1B_'.repeat(8)}.01.1a2b3c4d5`].join('-');
  expect(redact(`an-older-kind-of-token, ${shaped}. glpat-short`)).toBe('[REDACTED], [REDACTED]. glpat-short');
  const allowed = allowedVariables(environment, Object.keys(environment));
  expect([allowed.GITLAB_TOKEN, allowed.OTHER]).toEqual([undefined, 'passed']);
});

test.each([
  ['git@github.com:octo/my.app.git', BOTH, 'https://github.com/octo/my.app hub'],
  ['ssh://git@ssh.github.com:443/octo/my.app', BOTH, 'https://github.com/octo/my.app hub'],
  ['https://ada@github.com/octo/my.app.git/', OWN, 'https://github.com/octo/my.app hub'],
  ['git@gitlab.com:a/b/my.app.git', BOTH, 'https://gitlab.com/a/b/my.app lab'],
  ['gitlab.com:/a/.b', BOTH, 'https://gitlab.com/a/.b lab'],
  ['ssh://git@altssh.gitlab.com:443/a/b.git', BOTH, 'https://gitlab.com/a/b lab'],
  ['https://oauth2:secret@GitLab.com/a/b/c.git/', BOTH, 'https://gitlab.com/a/b/c lab'],
  ['git@gitlab.com:123/b.git', HUB, 'https://gitlab.com/123/b no token'],
  ['git@code.example.com:a/b/c.git', OWN, `${OWN_URL}/a/b/c lab`],
  ['git+ssh://git@Code.example.com:2222/a/b', OWN, `${OWN_URL}/a/b lab`],
  [`${OWN_URL}/a/b.git`, OWN, `${OWN_URL}/a/b lab`],
  ['https://code.example.com:8443/github/a/b.git', OWN, undefined],
  ['https://code.example.com/git/a/b.git', OWN, undefined],
  ['git@gitlab.com:a/b.git', OWN, 'https://gitlab.com/a/b no token'],
  ['git@gitlab.example.com:a/b.git', BOTH, 'https://gitlab.example.com/a/b no token'],
  ['https://gitlab.com.example.com/a/b', BOTH, 'https://gitlab.com.example.com/a/b no token'],
  ['https://gitlab.com@example.com/a/b', BOTH, undefined],
  ['/srv/gitlab/a/b.git', BOTH, undefined],
  ['file:///srv/gitlab/a/b.git', BOTH, undefined],
])('the remote %s, with %j, is %s', (url, environment, expected) => {
  expect(shown(parseRemotes([url], readSites(environment))[0])).toBe(expected);
});

test("a host of any name is taken for GitLab if the clone has GitLab's files, but gets no token", () => {
  const [remote] = parseRemotes(['git@code.example.com:a/b'], readSites(LAB), true);
  expect([remote.site.token, remote.site.obstacle?.remedy]).toEqual([
    undefined,
    expect.stringContaining('GITLAB_HOST=code.example.com'),
  ]);
  expect(parseRemotes(['git@code.example.com:a/b', ON_HUB], readSites(BOTH), true)).toHaveLength(1);
});

test.each([
  [[ON_LAB, ON_HUB], BOTH, 'https://gitlab.com/acme/demo lab'],
  [[ON_HUB, ON_LAB], BOTH, 'https://github.com/acme/demo hub'],
  [[ON_HUB, ON_LAB], LAB, 'https://github.com/acme/demo no token'],
  [[ON_LAB, ON_HUB], HUB, 'https://github.com/acme/demo hub'],
  [[ON_LAB, ON_HUB], {}, 'https://gitlab.com/acme/demo no token'],
  [[ON_LAB, 'git@code.example.com:a/b'], OWN, `${OWN_URL}/a/b lab`],
  [['git@gitlab.example.com:a/b', ON_LAB], LAB, 'https://gitlab.example.com/a/b no token'],
])('of the remotes %j, with %j, a number is about %s', (urls, environment, expected) => {
  expect(shown(chooseRemote(parseRemotes(urls, readSites(environment))))).toBe(expected);
});

test.each([
  ['#12', BOTH, [], undefined, undefined],
  ['12', BOTH, [ON_LAB], undefined, 'https://gitlab.com/acme/demo lab'],
  ['!12', BOTH, [ON_HUB, ON_LAB], 'pull', 'https://gitlab.com/acme/demo lab'],
  ['!12', BOTH, [ON_HUB], 'pull', undefined],
  ['octo/my.app#12', BOTH, [], undefined, 'https://github.com/octo/my.app hub'],
  ['octo/my.app#12', LAB, [], undefined, 'https://gitlab.com/octo/my.app lab'],
  ['octo/my.app#12', LAB, [ON_HUB], undefined, 'https://github.com/octo/my.app no token'],
  ['octo/my.app#12', HUB, [ON_LAB], undefined, 'https://github.com/octo/my.app hub'],
  ['octo/my.app#12', BOTH, [ON_LAB], undefined, 'https://gitlab.com/octo/my.app lab'],
  ['acme/demo#12', BOTH, ['git@github.com:a/mirror', ON_LAB], undefined, 'https://gitlab.com/acme/demo lab'],
  ['a/b/c#12', OWN, [ON_HUB], undefined, `${OWN_URL}/a/b/c lab`],
  ['docs#12', BOTH, [ON_LAB], undefined, 'https://gitlab.com/acme/docs lab'],
  ['demo!12', BOTH, [ON_LAB], 'pull', 'https://gitlab.com/acme/demo lab'],
  ['a/b!12', BOTH, [], 'pull', 'https://gitlab.com/a/b lab'],
  ['a/b!12', BOTH, ['git@gitlab.example.com:x/y'], 'pull', 'https://gitlab.example.com/a/b no token'],
  ['https://github.com/octo/my.app/issues/12#issuecomment-3', OWN, [], 'issue', 'https://github.com/octo/my.app hub'],
  ['https://www.github.com/octo/my.app/pull/12/files', BOTH, [], 'pull', 'https://github.com/octo/my.app hub'],
  ['https://gitlab.com/a/b/c/-/issues/12#note_1', BOTH, [ON_HUB], 'issue', 'https://gitlab.com/a/b/c lab'],
  ['https://gitlab.com/a/b/issues/12', BOTH, [], 'issue', 'https://gitlab.com/a/b lab'],
  ['https://gitlab.com/a/issues/7/-/work_items/12?show=x', BOTH, [], 'issue', 'https://gitlab.com/a/issues/7 lab'],
  [`${OWN_URL}/a/b/-/merge_requests/12/diffs`, OWN, [], 'pull', `${OWN_URL}/a/b lab`],
  [`${OWN_URL}/a/b/c/merge_requests/12.diff`, OWN, [], 'pull', `${OWN_URL}/a/b/c lab`],
  [`https://gitlab.com/a/b/-/issues?sort=title&show=${PANEL}`, BOTH, [], 'issue', 'https://gitlab.com/a/b lab'],
  [`${OWN_URL}/groups/a/-/boards/3?show=${PANEL}`, OWN, [], 'issue', `${OWN_URL}/a/b lab`],
  [`https://gitlab.com/a/c/-/merge_requests/12?show=${PANEL}`, BOTH, [], 'pull', 'https://gitlab.com/a/c lab'],
  ['https://gitlab.com/a/b/-/issues/12', OWN, [], 'issue', 'https://gitlab.com/a/b no token'],
  ['https://example.com/a/b/-/issues/12', BOTH, [], 'issue', 'https://example.com/a/b no token'],
])('%s, with %j and the remotes %j, is the %s of %s', (argument, environment, remotes, kind, project) => {
  const target = read(argument, environment, remotes);
  expect([target.number, target.kind, shown(target.project)]).toEqual([12, kind, project]);
});

test.each([
  ['gitlab', 'https://gitlab.com/a/b lab'],
  ['github', 'https://github.com/a/b hub'],
])('with --%s, a path without a host is on that forge', (onlyOn, project) => {
  expect(shown(parseTarget('a/b#12', { sites: readSites(BOTH), remotes: [], onlyOn }).project)).toBe(project);
});

test.each(['404 on the login page', '!important is ignored', 'a/b/c!'])('%j is a description', (description) => {
  expect(read(description, BOTH)).toEqual({ description });
});

test.each([
  [' ', 'nothing to work on'],
  ['https://github.com/octo/my.app', 'an issue or a pull request'],
  ['https://gitlab.com/a/b/-/pipelines/12', 'an issue or a merge request'],
  ['https://gitlab.com/a/b/-/issues?show=e30', 'an issue or a merge request'],
  ['https://gitlab.com/groups/a/-/work_items/12', 'an issue or a merge request'],
  ['https://example.com/octo/my.app/issues/1', 'example.com is not github.com'],
])('%j is refused', (argument, message) => {
  expect(() => read(argument, BOTH)).toThrow(message);
});
