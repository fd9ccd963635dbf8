import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import picomatch from 'picomatch';
import type { Git } from './git.js';
import { removeFolder } from './sandbox/folders.js';
import { entriesOf, statOf } from './sandbox/paths.js';

// Tells the secrets among a checkout's ignored files from its installed dependencies and build output.

const named = (globs: string) => picomatch(globs.trim().split(/\s+/), { dot: true, nocase: true });
const DATA = '{json,yml,yaml,toml,ini,cfg,conf,txt,xml,csv,properties}';

/** Left out even from an installed package. */
const isLogin = named('.env .env.* .envrc .netrc .npmrc .pypirc .git-credentials');
const isSecretFile = named(`
  *.env .env-* .env_* .dev.vars* .secrets .secrets.* .pgpass .my.cnf .htpasswd .vault-token .vault_pass* .sentryclirc
  *.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx,ovpn,secret,secrets,token} id_{rsa,dsa,ecdsa,ed25519}
  *.{tfvars,tfstate} *.tfvars.json *.tfstate.* kubeconfig *.kubeconfig pip.conf auth.{json,toml} local.settings.json
  {secret,secrets,credentials,token,password,passwords} {,*[._-]}{secret,secrets,credentials,creds}{,[._-]*}.${DATA}
  {token,password,passwords}.{json,txt} *service{,-,_}account*.json
`);
/** Python's caches hold no secret, but name the original's files. */
const isPrivateFolder = named('.ssh .aws .azure .gnupg .kube .docker .secrets __pycache__');
const isSecretsFolder = named('secrets credentials');
/** Each folder in one of these is an installed package, whose keys are test data or certificate bundles. */
const holdsPackages = named('node_modules {site,dist}-packages vendor gems deps _deps Pods bower_components .yarn');
const isCode = named('*.{js,mjs,cjs,ts,map,py,rb,php,go,rs,java,class,beam,o,d,rlib,rmeta,dll,so,html}');

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+[\w+/:-]{8}/;
const ONLY_CERTIFICATES = /^(?![\s\S]*PRIVATE KEY)[\s\S]*-----BEGIN CERTIFICATE-----/;
const LARGEST_KEY_FILE = 16_384;
const LARGEST_COMPARED = 2 ** 24;

/**
 * Removes secrets, at any depth, from entries that were copied to `root`. One that is tracked in these repositories
 * stays, such as a test's key that a build has copied.
 */
export async function removeSecrets(root: string, entries: string[], repositories: Git[]): Promise<void> {
  const found = entries.flatMap((entry) => [...secretsAt(root, entry)]);
  if (found.length === 0) return;
  const listings = await Promise.all(repositories.map((git) => git.attempt(['ls-tree', '-r', '-z', 'HEAD'])));
  const tracked = new Set(listings.flatMap((listing) => listing?.match(/(?<=\d blob )[0-9a-f]+(?=\t)/g) ?? []));
  for (const path of found) if (!blobIdsOf(path).some((id) => tracked.has(id))) await removeFolder(path);
}

function* secretsAt(
  root: string,
  entry: string,
  isFolder = statOf(join(root, entry))?.isDirectory(),
): Generator<string> {
  const path = join(root, entry);
  const name = basename(entry);
  const folders = entry.split('/').slice(0, -1);
  const isInPackage = folders.slice(0, -1).some((folder) => holdsPackages(folder));
  if (!isFolder) {
    if (isLogin(name) || (!isInPackage && isSecret(path, folders))) yield path;
    return;
  }
  const isPackage = isInPackage || holdsPackages(basename(dirname(entry)) || '.');
  // Another checkout or worktree in an ignored folder is no part of this one.
  if (name === '__pycache__' || (!isPackage && (isPrivateFolder(name) || existsSync(join(path, '.git'))))) {
    yield path;
    return;
  }
  for (const inner of entriesOf(path)) yield* secretsAt(root, `${entry}/${inner.name}`, inner.isDirectory());
}

function isSecret(path: string, folders: string[]): boolean {
  const name = basename(path);
  if (isCode(name)) return false;
  const found = statOf(path);
  const textUpTo = (size: number) => (found?.isFile() && found.size <= size ? readFileSync(path, 'latin1') : '');
  if (/\.pem$/i.test(name)) return !ONLY_CERTIFICATES.test(textUpTo(LARGEST_COMPARED));
  if (/\/\.?bin$/.test(dirname(path)) && !name.includes('.')) return false;
  return (
    isSecretFile(name) ||
    folders.some((folder) => isSecretsFolder(folder)) ||
    PRIVATE_KEY.test(textUpTo(LARGEST_KEY_FILE))
  );
}

/** The file's id as a git blob, in both of git's formats. */
function blobIdsOf(path: string): string[] {
  const found = statOf(path);
  if (!found?.isFile() || found.size > LARGEST_COMPARED) return [];
  const content = readFileSync(path);
  return ['sha1', 'sha256'].map((hash) =>
    createHash(hash).update(`blob ${content.length}\0`).update(content).digest('hex'),
  );
}
