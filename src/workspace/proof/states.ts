import { randomUUID } from 'node:crypto';
import { copyFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { Git, GitCall } from '../git.js';
import { submodulesOf } from '../submodules.js';
import type { Tree } from '../tree.js';

/** Commits that no branch holds, made for a test to be run on. They are built in an index of their own. */
export class States {
  constructor(
    private readonly git: Git,
    /** A private folder. */
    private readonly folder: string,
  ) {}

  /** `base`, with these files as they stand in a work tree. */
  ofFiles(tree: Tree, base: string, paths: string[]): Promise<string> {
    return this.#on(base, (call) => stage(tree, paths, call));
  }

  /** `base`, with these files as another commit has them, or lacks them. */
  ofCommit(base: string, source: string, paths: string[]): Promise<string> {
    return this.#on(base, async (call) => {
      const wanted = new Set(paths);
      const entries = await this.git.list(['ls-tree', '-r', '-z', '--full-tree', source]);
      const removals = paths.map((path) => `0 ${'0'.repeat(base.length)}\t${path}`);
      const kept = entries.filter((entry) => wanted.has(entry.slice(entry.indexOf('\t') + 1)));
      const input = [...removals, ...kept].map((entry) => `${entry}\0`).join('');
      await this.git.run(['update-index', '--replace', '-z', '--index-info'], { ...call, input });
    });
  }

  /** `base`, with these texts in place of files that it has. */
  ofTexts(base: string, texts: Map<string, string>): Promise<string> {
    return this.#on(base, async (call) => {
      for (const [path, input] of texts) {
        const [mode] = (await this.git.run(['ls-tree', '--full-tree', base, '--', path])).split(' ');
        const blob = await this.git.run(['hash-object', '-w', '--stdin'], { input });
        await this.git.run(['update-index', '-z', '--index-info'], { ...call, input: `${mode} ${blob}\t${path}\0` });
      }
    });
  }

  ofPatch(base: string, file: string): Promise<string> {
    return this.#on(base, (call) => this.git.run(['apply', '--cached', '--whitespace=nowarn', file], call));
  }

  /** Writes a state's difference from its base as a file that `git apply` takes. */
  async patchOf(base: string, state: string): Promise<string> {
    const file = join(this.folder, `${randomUUID()}.patch`);
    const plain = ['--patch', '--binary', '--no-renames', '--no-ext-diff', '--no-textconv'];
    await this.git.run(['diff-tree', '-r', ...plain, `--output=${file}`, base, state]);
    return file;
  }

  /**
   * Lets work see a state in a work tree, and then puts back what stood there, committed or not. Untracked files other
   * than `paths` stay where they are, so nothing has to be set up again. Those of `paths` that the state lacks are away meanwhile.
   */
  visiting<T>(tree: Tree, state: string, paths: string[], work: () => Promise<T>): Promise<T> {
    return this.#withIndex(async (call, index) => {
      await copyIndex(tree, index);
      await tree.git.run(['read-tree', '--reset', 'HEAD'], call);
      const submodules = await submodulesOf(tree.git, call);
      if (submodules.length > 0) await tree.git.run(['update-index', '--assume-unchanged', '--', ...submodules], call);
      await tree.git.run(['add', '--update'], call);
      await stage(tree, paths, call);
      const standing = await tree.git.run(['write-tree'], call);
      await tree.git.run(['read-tree', '--reset', '-u', state], call);
      try {
        return await work();
      } finally {
        await tree.git.run(['read-tree', '--reset', '-u', standing], call);
      }
    });
  }

  #on(base: string, change: (call: GitCall) => Promise<unknown>): Promise<string> {
    return this.#withIndex(async (call) => {
      await this.git.run(['read-tree', base], call);
      await change(call);
      const tree = await this.git.run(['write-tree'], call);
      return this.git.run(['commit-tree', '-p', base, '-m', 'The state before the fix', tree]);
    });
  }

  async #withIndex<T>(work: (call: GitCall, index: string) => Promise<T>): Promise<T> {
    const index = join(this.folder, `${randomUUID()}.index`);
    try {
      return await work({ variables: { GIT_INDEX_FILE: index } }, index);
    } finally {
      await rm(index, { force: true });
    }
  }
}

/** The tree's own index knows which files are unchanged. With a new one, git would read and hash them all. */
async function copyIndex({ git }: Tree, to: string): Promise<void> {
  const own = await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
  const written = Math.floor((await stat(own)).mtimeMs / 1000);
  await copyFile(own, to);
  // git trusts only what it recorded of files that are older than the index.
  await utimes(to, written, written);
}

function stage({ git }: Tree, paths: string[], call: GitCall): Promise<string> {
  const input = paths.map((path) => `${path}\0`).join('');
  return git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { ...call, input });
}
