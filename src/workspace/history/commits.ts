// Reads commits and their objects from git, for the inspection before a push.

import { Stop } from '../../core/stop.js';
import { giveCommand, phrase } from '../../core/wording.js';
import type { Git } from '../git/git.js';

/** The commits that `head` reaches and none of `known` does. */
export interface CommitRange {
  head: string;
  known: string[];
  /** Leaves out commits that were merged in. This is safe only for merges that we made ourselves. */
  firstParent?: boolean;
}

export interface FileVersion {
  mode: string;
  id: string;
}

/** A path that a commit changes. A version in which the path does not exist has the mode `ABSENT`. */
export interface ChangedEntry extends FileVersion {
  path: string;
  /** Its version in each parent. */
  before: FileVersion[];
}

export interface Commit {
  id: string;
  parents: string[];
  /** For a merge, only the paths that differ from all its parents. */
  entries: ChangedEntry[];
}

export const ABSENT = '000000';
export const LINK = '120000';
export const SUBMODULE = '160000';

export const isBlob = ({ mode }: FileVersion): boolean => mode !== ABSENT && mode !== SUBMODULE;

const RAW_DIFF = ['diff-tree', '-r', '-z', '--raw', '--no-renames', '--no-abbrev', '--ignore-submodules=none'];
const BATCH_BYTES = 32 * 1024 * 1024;

/**
 * Parses a line of a raw diff: a colon per parent, then the modes, then the ids. The parents' modes and ids come first.
 */
function parseEntry(line: string, path: string): ChangedEntry {
  const sides = line.lastIndexOf(':') + 2;
  const fields = line.replace(/^:+/, '').split(' ');
  const before = fields.slice(0, sides).map((mode, side) => ({ mode, id: fields[sides + side] as string }));
  return { ...(before.pop() as FileVersion), path, before };
}

/** Reads the commits of a range, parents before children. */
export async function readCommits(git: Git, { head, known, firstParent }: CommitRange): Promise<Commit[]> {
  const walk = ['--reverse', '--topo-order', '--parents', ...(firstParent ? ['--first-parent'] : [])];
  const listed = await git.run(['rev-list', ...walk, head, '--not', ...known, '--']);
  if (!listed) return [];
  const commits = new Map<string, Commit>();
  for (const [id = '', ...parents] of listed.split('\n').map((line) => line.split(' '))) {
    commits.set(id, { id, parents, entries: [] });
  }
  const input = `${[...commits.keys()].join('\n')}\n`;
  const fields = (await git.run([...RAW_DIFF, '--stdin', '--root', '-c'], { input })).split('\0');
  let current: Commit | undefined;
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] as string;
    if (field.startsWith(':')) current?.entries.push(parseEntry(field, fields[++at] as string));
    else current = commits.get(field);
  }
  return [...commits.values()];
}

export async function readEntriesBetween(git: Git, from: string, to: string): Promise<ChangedEntry[]> {
  const fields = await git.list([...RAW_DIFF, from, to]);
  return fields.flatMap((field, at) => (at % 2 === 0 ? parseEntry(field, fields[at + 1] as string) : []));
}

const missingObject = (id: string): Stop =>
  new Stop(
    'fault',
    `git has no object ${id.slice(0, 7)}.`,
    phrase`${giveCommand('code')} to have the change made again.`,
  );

/** Maps each object id to its size in bytes. */
export async function readObjectSizes(git: Git, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const lines = await git.run(['cat-file', '--batch-check'], { input: `${[...new Set(ids)].join('\n')}\n` });
  return new Map(
    lines.split('\n').map((line) => {
      const [id = '', , size] = line.split(' ');
      if (!size) throw missingObject(id);
      return [id, Number(size)];
    }),
  );
}

/** Reads objects byte for byte. Their sizes are used to batch them into few git calls. */
export async function readObjects(git: Git, sizes: Iterable<[string, number]>): Promise<Map<string, Buffer>> {
  const batches: { ids: string[]; bytes: number }[] = [];
  for (const [id, size] of sizes) {
    const last = batches.at(-1);
    if (!last || last.bytes + size > BATCH_BYTES) batches.push({ ids: [id], bytes: size });
    else Object.assign(last, { bytes: last.bytes + size }).ids.push(id);
  }
  const objects = new Map<string, Buffer>();
  for (const { ids } of batches) {
    const output = await git.run(['cat-file', '--batch'], { input: `${ids.join('\n')}\n`, encoding: 'latin1' });
    let at = 0;
    for (const id of ids) {
      const start = output.indexOf('\n', at) + 1;
      const end = start + Number(output.slice(at, start).split(' ')[2]);
      if (Number.isNaN(end)) throw missingObject(id);
      objects.set(id, Buffer.from(output.slice(start, end), 'latin1'));
      at = end + 1;
    }
  }
  return objects;
}

export async function readObjectsById(git: Git, ids: string[]): Promise<Map<string, Buffer>> {
  return readObjects(git, await readObjectSizes(git, ids));
}

/** The ids of the commits and of the files that they write. */
export function objectIdsOf(commits: Commit[]): string[] {
  return commits.flatMap(({ id, entries }) => [id, ...entries.filter(isBlob).map((entry) => entry.id)]);
}
