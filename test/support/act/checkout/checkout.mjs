import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_REF, GITHUB_SHA, GITHUB_WORKSPACE } = process.env;
const input = (name) => process.env[`INPUT_${name.toUpperCase()}`]?.trim() ?? '';
const git = (...args) =>
  execFileSync('git', args, { stdio: 'inherit', env: { ...process.env, GIT_TERMINAL_PROMPT: '0' } });

process.chdir(GITHUB_WORKSPACE);
for (const entry of readdirSync('.')) rmSync(entry, { recursive: true });
git('init', '--quiet', '--initial-branch=master');
const settings = `${readFileSync('.git/config', 'utf8')}[remote "origin"]
\turl = ${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}
\tfetch = +refs/heads/*:refs/remotes/origin/*
[gc]
\tauto = 0
`;
const credentials = `[http "${GITHUB_SERVER_URL}/"]
\textraheader = AUTHORIZATION: basic ${btoa(`x-access-token:${input('token')}`)}
`;
writeFileSync('.git/config', settings + credentials);

const ref = input('ref') || GITHUB_REF;
const branch = /^([0-9a-f]{40}$|refs\/(?!heads\/))/.test(ref) ? undefined : ref.replace(/^refs\/heads\//, '');
const source = input('ref') ? (branch ? `refs/heads/${branch}` : ref) : GITHUB_SHA;
const fetch = (...args) => git('fetch', '--quiet', '--no-tags', '--no-auto-maintenance', ...args);
const depth = Number(input('fetch-depth'));
if (depth === 0) fetch('origin', '+refs/heads/*:refs/remotes/origin/*', '+refs/tags/*:refs/tags/*');
fetch(...(depth ? [`--depth=${depth}`] : []), 'origin', branch ? `+${source}:refs/remotes/origin/${branch}` : source);
git('checkout', '--quiet', ...(branch ? ['-B', branch, `refs/remotes/origin/${branch}`] : ['--detach', 'FETCH_HEAD']));

if (input('persist-credentials') !== 'true') {
  writeFileSync('.git/config', readFileSync('.git/config', 'utf8').replace(credentials, ''));
}
