// Replaces the Git LFS pointers in a work tree with their files.

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../git/git.js';
import { type Remote, tokenSettings } from '../git/repository.js';
import { FOR_DECLARED_URL } from '../git/submodule-store.js';
import { urlOnServer } from '../git/submodules.js';
import { toRealPath, tryLstat } from '../sandbox/paths.js';

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:.*\r?\n)*?oid (\S+)\r?\nsize (\d+)\r?\n/;
const MAX_POINTER_BYTES = 1024;
/** Every job downloads the files again, and LFS bandwidth is billed. */
const MAX_GIB = 2;
const LITERAL_OFF = { variables: { GIT_LITERAL_PATHSPECS: '0' } };

export interface LfsSource {
  /** The repository's URL or path, and the LFS server's if its trusted settings name one. */
  url: string;
  serverUrl: string | undefined;
  /** The git folders of local clones, whose LFS files need no download. */
  local: string[];
  remote: Remote;
  /** The folder that downloads are kept in. */
  storage: string;
  /** Fetches only the smallest file, to learn whether the server answers. The others are taken to fare the same. */
  isTrial?: boolean | undefined;
}

export interface LfsPointer {
  path: string;
  oid: string;
  size: number;
}

/** The LFS files that are only pointers on disk, smallest first. */
export async function listLfsPointers(git: Git): Promise<LfsPointer[]> {
  const paths = await git.listWhere(['ls-files', '-z', '--', ':(attr:filter=lfs)'], () => true, LITERAL_OFF);
  return paths.flatMap((path) => readPointer(git, path) ?? []).sort((a, b) => a.size - b.size);
}

function readPointer({ folder }: Git, path: string): LfsPointer | undefined {
  const file = join(folder, path);
  const stats = tryLstat(file);
  // A command may have put a symlink anywhere in the path.
  if (!stats?.isFile() || stats.size > MAX_POINTER_BYTES || toRealPath(file) !== file) return undefined;
  const [, oid, size] = POINTER.exec(readFileSync(file, 'latin1')) ?? [];
  return oid ? { path, oid, size: Number(size) } : undefined;
}

/** Downloads the files and checks them out. Returns those that are still pointers, and why. */
export async function fillLfsFiles(
  git: Git,
  pointers: LfsPointer[],
  source: LfsSource,
): Promise<{ missing: LfsPointer[]; why: string }> {
  if (!git.hasLfs) return { missing: pointers, why: 'git-lfs is not installed' };
  let bytes = 0;
  const wanted = pointers.filter(({ size }) => {
    bytes += size;
    return bytes <= MAX_GIB * 2 ** 30;
  });
  const tried = source.isTrial ? wanted.slice(0, 1) : wanted;
  const error = tried.length > 0 ? await checkOutWithContent(git, tried, source) : '';
  const isPointer = ({ path }: LfsPointer): boolean => readPointer(git, path) !== undefined;
  const missing = tried.some(isPointer) ? pointers.filter(isPointer) : pointers.slice(wanted.length);
  const isOnlyTooLarge = !missing.some((pointer) => wanted.includes(pointer));
  const why = isOnlyTooLarge
    ? `only ${MAX_GIB} GB are fetched`
    : `git-lfs could not fetch them${error && ` ("${error}")`}`;
  return { missing, why };
}

/** Returns git-lfs's first error, if any. */
async function checkOutWithContent(git: Git, pointers: LfsPointer[], source: LfsSource): Promise<string> {
  const checkout = ['checkout', '--quiet', '--force', '--pathspec-from-file=-', '--pathspec-file-nul'];
  const input = pointers.map(({ path }) => `${path}\0`).join('');
  const alternates = source.local.map((gitDir) => join(gitDir, 'objects')).join(':');
  const variables = { ...FOR_DECLARED_URL, GIT_LFS_SKIP_SMUDGE: '0', GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates };
  // git leaves a file alone if it matches the index.
  for (const { path } of pointers) rmSync(join(git.folder, path));
  const { exitCode, stderr } = await git.withSettings(downloadSettings(source)).exec(checkout, { input, variables });
  if (exitCode !== 0) await git.run(checkout, { input });
  return /^(?:Error|error|fatal).*/m.exec(stderr)?.[0].slice(0, 300) ?? '';
}

/** `lfs.url` is always set, because git-lfs would otherwise take it from `.lfsconfig` in the work tree. */
function downloadSettings({ url, serverUrl, remote, storage }: LfsSource): [string, string][] {
  const repository = (remote.token && urlOnServer(url, remote)) || url;
  const usual = /^https?:/.test(repository)
    ? `${repository.replace(/(\.git)?\/?$/, '')}.git/info/lfs`
    : repository.replace(/^(?=\/)/, 'file://');
  const lfsUrl = serverUrl ?? usual;
  return [
    ['lfs.url', lfsUrl],
    ['lfs.storage', storage],
    ['lfs.skipDownloadErrors', 'true'],
    ...(urlOnServer(lfsUrl, remote) === lfsUrl ? tokenSettings(lfsUrl, remote) : []),
  ];
}
