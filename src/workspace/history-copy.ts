import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git.js';
import type { CloneFacts } from './private-repository.js';
import { pathsIn, readSettings, statOf } from './sandbox/paths.js';

/** A larger repository's whole history would take too long to copy. */
const LARGEST_WHOLE_KIB = 100 * 1024;
/** Of a large or partial clone, all commits are copied, but only the files of this many. */
const RECENT_COMMITS = 50;

/**
 * A copy of the objects that the commits under work can reach, for commands to read. The clone's own objects will not
 * do: they hold its stashes and other branches, which anybody who can list the objects can read.
 */
export class HistoryCopy {
  readonly objects: string;
  readonly #copied = new Set<string>();
  #tips: string[] = [];
  #shallow = '';
  #isLarge: boolean | undefined;

  constructor(
    private readonly facts: CloneFacts,
    parent: string,
  ) {
    this.objects = mkdtempSync(join(parent, 'history-'));
    mkdirSync(join(this.objects, 'pack'));
  }

  /** The commits at which a shallow clone's history ends, as git lists them. */
  get shallow(): string {
    return this.#shallow;
  }

  /** Copies what these commits reach, and some single objects, unless that was done before. */
  async add(git: Git, commits: string[], singleObjects: string[]): Promise<void> {
    const shallow = readSettings(join(this.facts.commonDir, 'shallow'));
    // Once a clone is deepened, old commits reach more.
    if (shallow !== this.#shallow) this.#tips = [];
    this.#shallow = shallow;
    const tips = commits.filter((commit) => !this.#tips.includes(commit));
    const whatIsNew = [...tips, ...this.#tips.map((tip) => `^${tip}`)];
    let listed: string[] = [];
    if (tips.length > 0) {
      this.#isLarge ??= this.facts.fetchSettings.length > 0 || (await sizeInKib(git)) > LARGEST_WHOLE_KIB;
      if (this.#isLarge) listed = await recentObjects(git, tips, whatIsNew);
      else await this.#pack(git, ['--revs'], whatIsNew);
    }

    // A line is an id, and for a file its path, by which git orders the pack.
    const wanted = new Map([...listed, ...singleObjects].map((line) => [line.split(' ', 1)[0] ?? '', line]));
    for (const id of wanted.keys()) if (this.#copied.has(id) || !id) wanted.delete(id);
    if (wanted.size > 0) await this.#pack(git, [], [...wanted.values()]);
    for (const id of wanted.keys()) this.#copied.add(id);
    this.#tips.push(...tips);
  }

  async #pack(git: Git, flags: string[], lines: string[]): Promise<void> {
    const variables = {
      GIT_OBJECT_DIRECTORY: this.objects,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(this.facts.commonDir, 'objects').replaceAll(/["\\]/g, '\\$&')}"`,
    };
    const pack = ['pack-objects', '--quiet', '--window=0', '--compression=1', '--delta-base-offset', ...flags];
    await git.run([...pack, join(this.objects, 'pack/pack')], { input: `${lines.join('\n')}\n`, variables });
  }
}

/** All the new commits, and the files of the most recent ones. */
async function recentObjects(git: Git, tips: string[], whatIsNew: string[]): Promise<string[]> {
  const list = async (flags: string[], revisions: string[]): Promise<string[]> =>
    (await git.run(['rev-list', ...flags, '--stdin'], { input: `${revisions.join('\n')}\n` })).split('\n');
  const recent = ['--objects', '--missing=allow-any', `--max-count=${RECENT_COMMITS}`];
  return (await Promise.all([list([], whatIsNew), list(recent, tips)])).flat();
}

/** With what it borrows from other repositories. */
async function sizeInKib(git: Git): Promise<number> {
  const counted = await git.run(['count-objects', '-v']);
  const own = [...counted.matchAll(/^size(?:-pack)?: (\d+)$/gm)].map(([, size]) => Number(size));
  const borrowed = [...counted.matchAll(/^alternate: (\/.*)$/gm)].flatMap(([, folder = '']) =>
    pathsIn(join(folder, 'pack')).map((file) => (statOf(file)?.size ?? 0) / 1024),
  );
  return [...own, ...borrowed].reduce((total, size) => total + size, 0);
}
