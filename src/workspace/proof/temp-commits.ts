import { randomUUID } from 'node:crypto';
import { copyFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Git, GitOptions } from '../git/git.js';
import { DIFF_TREE } from '../git/repository.js';
import { listSubmodules } from '../git/submodules.js';
import type { Tree } from '../tree/tree.js';

/** Creates commits on no branch, mostly for tests to run on. Each is built in a temporary index. */
export class TempCommits {
  constructor(
    private readonly git: Git,
    /** A private folder for indexes and patches. */
    private readonly folder: string,
  ) {}

  /** Creates `base` plus the work tree's version of these files. */
  createFromFiles(tree: Tree, base: string, paths: string[]): Promise<string> {
    return this.#commitOn(base, (call) => stage(tree, paths, call));
  }

  /** Creates `base` plus the version of these files in `source`. Files that `source` lacks are removed. */
  createFromCommit(base: string, source: string, paths: string[]): Promise<string> {
    return this.#commitOn(base, async (call) => {
      const wanted = new Set(paths);
      const removals = paths.map((path) => `0 ${'0'.repeat(base.length)}\t${path}`);
      const copied = await this.git.listWhere(['ls-tree', '-r', '-z', '--full-tree', source], (entry) =>
        wanted.has(entry.slice(entry.indexOf('\t') + 1)),
      );
      const input = [...removals, ...copied].map((entry) => `${entry}\0`).join('');
      await this.git.run(['update-index', '--replace', '-z', '--index-info'], { ...call, input });
    });
  }

  /** Creates `base` with the content of some existing files replaced. */
  createFromTexts(base: string, texts: Map<string, string>): Promise<string> {
    return this.#commitOn(base, async (call) => {
      for (const [path, input] of texts) {
        const [mode] = (await this.git.run(['ls-tree', '--full-tree', base, '--', path])).split(' ');
        const blob = await this.git.run(['hash-object', '-w', '--stdin'], { input });
        await this.git.run(['update-index', '-z', '--index-info'], { ...call, input: `${mode} ${blob}\t${path}\0` });
      }
    });
  }

  /** Creates `base` with the bytes of one file replaced, or with that file added. */
  createFromBytes(base: string, path: string, bytes: Buffer, message?: string): Promise<string> {
    const change = async (call: GitOptions): Promise<void> => {
      const file = join(this.folder, `${randomUUID()}.blob`);
      await writeFile(file, bytes);
      const blob = await this.git.run(['hash-object', '-w', '--no-filters', '--', file]).finally(() => rm(file));
      const [mode] = (await this.git.run(['ls-tree', '--full-tree', base, '--', path])).split(' ');
      const input = `${mode || '100644'} ${blob}\t${path}\0`;
      await this.git.run(['update-index', '-z', '--index-info'], { ...call, input });
    };
    return this.#commitOn(base, change, message);
  }

  /** Creates `base` with a patch file applied. */
  createFromPatch(base: string, file: string): Promise<string> {
    return this.#commitOn(base, (call) => this.git.run(['apply', '--cached', '--whitespace=nowarn', file], call));
  }

  /** Writes the difference between two commits as a patch for `git apply`, and returns the file's path. */
  async writePatch(base: string, commit: string): Promise<string> {
    const file = join(this.folder, `${randomUUID()}.patch`);
    const plain = ['--patch', '--binary', '--no-renames', '--no-ext-diff', '--no-textconv'];
    await this.git.run([...DIFF_TREE, ...plain, `--output=${file}`, base, commit]);
    return file;
  }

  /**
   * Puts a commit's files in a work tree while `work` runs, then restores what was there, committed or not. Untracked
   * files other than `paths` stay in place, so the setup need not run again. Any of `paths` that the commit lacks is
   * removed meanwhile.
   */
  withCheckedOut<T>(tree: Tree, commit: string, paths: string[], work: () => Promise<T>): Promise<T> {
    return this.#withIndex(async (call, index) => {
      await copyIndex(tree, index);
      await tree.git.run(['read-tree', '--reset', 'HEAD'], call);
      const submodules = await listSubmodules(tree.git, call);
      if (submodules.length > 0) await tree.git.run(['update-index', '--assume-unchanged', '--', ...submodules], call);
      await tree.git.run(['add', '--update'], call);
      await stage(tree, paths, call);
      const current = await tree.git.run(['write-tree'], call);
      await tree.git.run(['read-tree', '--reset', '-u', commit], call);
      try {
        return await work();
      } finally {
        await tree.git.run(['read-tree', '--reset', '-u', current], call);
      }
    });
  }

  #commitOn(
    base: string,
    change: (call: GitOptions) => Promise<unknown>,
    message = 'The state before the fix',
  ): Promise<string> {
    return this.#withIndex(async (call) => {
      await this.git.run(['read-tree', base], call);
      await change(call);
      const tree = await this.git.run(['write-tree'], call);
      return this.git.run(['commit-tree', '-p', base, '-m', message, tree]);
    });
  }

  async #withIndex<T>(work: (call: GitOptions, index: string) => Promise<T>): Promise<T> {
    const index = join(this.folder, `${randomUUID()}.index`);
    try {
      return await work({ variables: { GIT_INDEX_FILE: index } }, index);
    } finally {
      await rm(index, { force: true });
    }
  }
}

/**
 * Copies the tree's index, which records the files that are unchanged. With a new index, git would read and hash them
 * all.
 */
async function copyIndex({ git }: Tree, to: string): Promise<void> {
  const own = await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
  const written = Math.floor((await stat(own)).mtimeMs / 1000);
  await copyFile(own, to);
  // Keep the modification time, since git trusts an index entry only if the file is older than the index.
  await utimes(to, written, written);
}

function stage({ git }: Tree, paths: string[], call: GitOptions): Promise<string> {
  const input = paths.map((path) => `${path}\0`).join('');
  return git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { ...call, input });
}
