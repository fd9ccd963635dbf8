// Removes secrets from a copy of a checkout's ignored files, and keeps the installed dependencies and build output.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import picomatch from 'picomatch';
import type { Git } from '../git/git.js';
import { removeFolder } from '../sandbox/folders.js';
import { listEntries, tryLstat } from '../sandbox/paths.js';

const nameMatcher = (globs: string) => picomatch(globs.trim().split(/\s+/), { dot: true, nocase: true });
const DATA = '{json,yml,yaml,toml,ini,cfg,conf,txt,xml,csv,properties}';

/** Files that are removed even from an installed package. */
const isLoginFile = nameMatcher('.env .env.* .envrc .netrc .npmrc .pypirc .git-credentials');
const isSecretFile = nameMatcher(`
  *.env .env-* .env_* .dev.vars* .secrets .secrets.* .pgpass .my.cnf .htpasswd .vault-token .vault_pass* .sentryclirc
  *.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx,ovpn,secret,secrets,token} id_{rsa,dsa,ecdsa,ed25519}
  *.{tfvars,tfstate} *.tfvars.json *.tfstate.* kubeconfig *.kubeconfig pip.conf auth.{json,toml} local.settings.json
  {secret,secrets,credentials,token,password,passwords} {,*[._-]}{secret,secrets,credentials,creds}{,[._-]*}.${DATA}
  {token,password,passwords}.{json,txt} *service{,-,_}account*.json
`);
/** Folders that are removed whole. Python's caches hold no secret, but they refer to the original checkout's files. */
const isPrivateFolder = nameMatcher('.ssh .aws .azure .gnupg .kube .docker .secrets __pycache__');
const isSecretsFolder = nameMatcher('secrets credentials');
/** Each subfolder of these is an installed package, whose keys are only test data or certificate bundles. */
const isPackagesFolder = nameMatcher(
  'node_modules {site,dist}-packages vendor gems deps _deps Pods bower_components .yarn',
);
const isCode = nameMatcher('*.{js,mjs,cjs,ts,map,py,rb,php,go,rs,java,class,beam,o,d,rlib,rmeta,dll,so,html}');

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+[\w+/:-]{8}/;
const ONLY_CERTIFICATES = /^(?![\s\S]*PRIVATE KEY)[\s\S]*-----BEGIN CERTIFICATE-----/;
const MAX_KEY_FILE_BYTES = 16_384;
const MAX_COMPARED_BYTES = 2 ** 24;

/**
 * Removes secrets, at any depth, from the entries that were copied to `root`. A file whose content is tracked in one of
 * `repositories` stays, such as a test's key that a build has copied.
 */
export async function removeSecrets(root: string, entries: string[], repositories: Git[]): Promise<void> {
  const found = entries.flatMap((entry) => [...findSecrets(root, entry)]);
  if (found.length === 0) return;
  const listings = await Promise.all(repositories.map((git) => git.tryRun(['ls-tree', '-r', '-z', 'HEAD'])));
  const tracked = new Set(listings.flatMap((listing) => listing?.match(/(?<=\d blob )[0-9a-f]+(?=\t)/g) ?? []));
  for (const path of found) if (!computeBlobIds(path).some((id) => tracked.has(id))) await removeFolder(path);
}

function* findSecrets(
  root: string,
  entry: string,
  isFolder = tryLstat(join(root, entry))?.isDirectory(),
): Generator<string> {
  const path = join(root, entry);
  const name = basename(entry);
  const folders = entry.split('/').slice(0, -1);
  const isInPackage = folders.slice(0, -1).some((folder) => isPackagesFolder(folder));
  if (!isFolder) {
    if (isLoginFile(name) || (!isInPackage && isSecret(path, folders))) yield path;
    return;
  }
  const isPackage = isInPackage || isPackagesFolder(basename(dirname(entry)) || '.');
  // Another checkout or worktree inside an ignored folder is not part of this one.
  if (name === '__pycache__' || (!isPackage && (isPrivateFolder(name) || existsSync(join(path, '.git'))))) {
    yield path;
    return;
  }
  for (const inner of listEntries(path)) yield* findSecrets(root, `${entry}/${inner.name}`, inner.isDirectory());
}

function isSecret(path: string, folders: string[]): boolean {
  const name = basename(path);
  if (isCode(name)) return false;
  const stats = tryLstat(path);
  const textUpTo = (size: number) => (stats?.isFile() && stats.size <= size ? readFileSync(path, 'latin1') : '');
  if (/\.pem$/i.test(name)) return !ONLY_CERTIFICATES.test(textUpTo(MAX_COMPARED_BYTES));
  if (/\/\.?bin$/.test(dirname(path)) && !name.includes('.')) return false;
  return (
    isSecretFile(name) ||
    folders.some((folder) => isSecretsFolder(folder)) ||
    PRIVATE_KEY.test(textUpTo(MAX_KEY_FILE_BYTES))
  );
}

/** The file's id as a git blob, in both SHA-1 and SHA-256. */
function computeBlobIds(path: string): string[] {
  const stats = tryLstat(path);
  if (!stats?.isFile() || stats.size > MAX_COMPARED_BYTES) return [];
  const content = readFileSync(path);
  return ['sha1', 'sha256'].map((hash) =>
    createHash(hash).update(`blob ${content.length}\0`).update(content).digest('hex'),
  );
}
