import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { listPaths, readTextOrEmpty, tryLstat } from '../sandbox/paths.js';
import type { Git } from './git.js';
import type { CloneFacts } from './private-repository.js';

/** Above this size, copying the whole history would take too long. */
const MAX_FULL_COPY_KIB = 100 * 1024;
/** For a large or partial clone, all commits are copied, but only the files of this many recent ones. */
const RECENT_COMMITS = 50;

/**
 * A copy of the git objects that the commits being worked on can reach, for commands to read. Commands cannot be given
 * the clone's own objects, because anyone who can list those can read its stashes and other branches.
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

  /** The content of git's `shallow` file: the commits at which a shallow clone's history ends. */
  get shallow(): string {
    return this.#shallow;
  }

  /** Copies the objects that these commits reach, and `singleObjects`. Skips what was copied before. */
  async add(git: Git, commits: string[], singleObjects: string[]): Promise<void> {
    const shallow = readTextOrEmpty(join(this.facts.commonDir, 'shallow'));
    // After a clone is deepened, commits that were already copied reach more objects.
    if (shallow !== this.#shallow) this.#tips = [];
    this.#shallow = shallow;
    const tips = commits.filter((commit) => !this.#tips.includes(commit));
    const newRange = [...tips, ...this.#tips.map((tip) => `^${tip}`)];
    let listed: string[] = [];
    if (tips.length > 0) {
      this.#isLarge ??= this.facts.fetchSettings.length > 0 || (await readSizeInKib(git)) > MAX_FULL_COPY_KIB;
      if (this.#isLarge) listed = await listRecentObjects(git, tips, newRange);
      else await this.#pack(git, ['--revs'], newRange);
    }

    // Each line is an object id, followed for a file by its path, which git uses to order the pack.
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

/** Lists all the new commits, and the files of the most recent ones. */
async function listRecentObjects(git: Git, tips: string[], newRange: string[]): Promise<string[]> {
  const list = async (flags: string[], revisions: string[]): Promise<string[]> =>
    (await git.run(['rev-list', ...flags, '--stdin'], { input: `${revisions.join('\n')}\n` })).split('\n');
  const recent = ['--objects', '--missing=allow-any', `--max-count=${RECENT_COMMITS}`];
  return (await Promise.all([list([], newRange), list(recent, tips)])).flat();
}

/** The size of the repository's objects, including those that it borrows from other repositories (alternates). */
async function readSizeInKib(git: Git): Promise<number> {
  const counted = await git.run(['count-objects', '-v']);
  const own = [...counted.matchAll(/^size(?:-pack)?: (\d+)$/gm)].map(([, size]) => Number(size));
  const borrowed = [...counted.matchAll(/^alternate: (\/.*)$/gm)].flatMap(([, folder = '']) =>
    listPaths(join(folder, 'pack')).map((file) => (tryLstat(file)?.size ?? 0) / 1024),
  );
  return [...own, ...borrowed].reduce((total, size) => total + size, 0);
}
