import { constants, copyFileSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git.js';
import type { HistoryCopy } from './history-copy.js';
import type { CloneFacts } from './private-repository.js';
import { removeFolder } from './sandbox/folders.js';
import { readSettings, statOf } from './sandbox/paths.js';
import type { Tree } from './tree.js';

/** The branches that tools compare a change with. The clone's other branches are the user's own business. */
const MAIN_BRANCHES = ['heads', 'remotes/origin'].flatMap((kind) =>
  ['main', 'master', 'develop', 'trunk'].map((name) => `refs/${kind}/${name}`),
);
/** These say how the files on disk stand to the index, so `git status` is wrong without them. */
const DESCRIBES_FILES = '^core\\.(filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol)$';
const NETWORK_ADDRESS = /^(?:(?:https?|ssh|git):\/\/|[\w.-]+@[\w.-]+:)[^\s"\\#;]+$/;
/** A tree's repository has moved when one of these has changed. */
const STATE_FILES = ['HEAD', 'index', 'MERGE_HEAD', 'reftable/tables.list'];

interface Sources {
  tree: Tree;
  history: HistoryCopy;
  /** The clone whose tags the commands get. */
  clone: Git;
  facts: CloneFacts;
}

/**
 * The `.git` that commands see. They may write hooks, settings and commits there: we never read it.
 * It has the history that leads to the tree's commit, with its tags, and nothing else of the clone.
 */
export class ThrowawayGit {
  #isMade = false;
  #stamp = '';
  #settings: string | undefined;
  readonly #refsAt = new Map<string, string>();
  #queue: Promise<void> = Promise.resolve();

  constructor(
    readonly folder: string,
    private readonly sources: Sources,
  ) {}

  /** Gives it the tree's own HEAD and index, if either side has moved. Called before each command. */
  update(): Promise<void> {
    const updated = this.#queue.then(() => this.#update());
    this.#queue = updated.catch(() => undefined);
    return updated;
  }

  /** Drops all that commands wrote. The next update makes it anew. */
  async remove(): Promise<void> {
    await this.#queue;
    this.#isMade = false;
    await removeFolder(this.folder);
  }

  async #update(): Promise<void> {
    const { tree, history } = this.sources;
    if (!this.#isMade || !statOf(this.folder)?.isDirectory()) await this.#make();
    if (this.#stamp === this.#currentStamp()) return;

    const head = await tree.head();
    const merging = readSettings(join(tree.gitDir, 'MERGE_HEAD')).trim();
    const refs = this.#refsAt.get(head) ?? (await this.#refsReachedBy(head));
    this.#refsAt.set(head, refs);
    // In a merge, the index has files that are in neither commit.
    const staged = merging ? (await tree.git.run(['ls-files', '--stage'])).match(/(?<=^1[02]\d+ )\w+/gm) : [];
    await history.add(tree.git, merging ? [head, merging] : [head], [
      ...(refs.match(/^\w+/gm) ?? []),
      ...(staged ?? []),
    ]);

    this.#replace('HEAD', `${head}\n`);
    this.#replace('MERGE_HEAD', merging && `${merging}\n`);
    this.#replace('packed-refs', refs);
    this.#replace('shallow', history.shallow);
    this.#copyIndex();
    this.#stamp = this.#currentStamp();
  }

  async #make(): Promise<void> {
    this.#settings ??= await this.#settingsFile();
    await removeFolder(this.folder);
    for (const path of ['hooks', 'info', 'objects/info', 'objects/pack', 'refs/heads', 'refs/tags']) {
      mkdirSync(join(this.folder, path), { recursive: true });
    }
    writeFileSync(join(this.folder, 'config'), this.#settings);
    writeFileSync(join(this.folder, 'objects/info/alternates'), `${this.sources.history.objects}\n`);
    this.#isMade = true;
    this.#stamp = '';
  }

  async #settingsFile(): Promise<string> {
    const { tree, facts } = this.sources;
    const core = (await tree.git.attempt(['config', '--get-regexp', DESCRIBES_FILES])) ?? '';
    const isSha1 = facts.objectFormat === 'sha1';
    return [
      `[core]\n\trepositoryformatversion = ${isSha1 ? 0 : 1}\n\tbare = false`,
      ...[...core.matchAll(/^core\.(\w+) (\w+)$/gm)].map(([, key, value]) => `\t${key} = ${value}`),
      '[gc]\n\tauto = 0',
      ...(isSha1 ? [] : [`[extensions]\n\tobjectformat = ${facts.objectFormat}`]),
      ...(NETWORK_ADDRESS.test(facts.origin ?? '') ? [`[remote "origin"]\n\turl = ${facts.origin}`] : []),
      '',
    ].join('\n');
  }

  /** As a `packed-refs` file. A main branch that has moved on stands where the commit parted from it. */
  async #refsReachedBy(head: string): Promise<string> {
    const { tree, clone } = this.sources;
    // The commit may be only in the tree's own objects.
    const variables = { GIT_OBJECT_DIRECTORY: join(tree.commonDir, 'objects') };
    const list = ['for-each-ref', '--format=%(objectname) %(refname)'];
    const [reached, ahead] = await Promise.all([
      clone.attempt([...list, `--merged=${head}`, 'refs/tags', ...MAIN_BRANCHES], { variables }),
      clone.attempt([...list, `--no-merged=${head}`, ...MAIN_BRANCHES], { variables }),
    ]);
    const lines = reached?.split('\n').filter(Boolean) ?? [];
    for (const [, id = '', name] of (ahead ?? '').matchAll(/^(\w+) (.+)$/gm)) {
      const base = await tree.git.attempt(['merge-base', head, id]);
      if (base) lines.push(`${base} ${name}`);
    }
    return lines.map((line) => `${line}\n`).join('');
  }

  /** A command may have left a symlink under this name, so the file is removed and then made exclusively. */
  #replace(name: string, content: string): void {
    rmSync(join(this.folder, name), { recursive: true, force: true });
    if (content) writeFileSync(join(this.folder, name), content, { flag: 'wx' });
  }

  /** The index knows which files are unchanged, but git trusts that only for files that are older than it. */
  #copyIndex(): void {
    const [from, to] = [join(this.sources.tree.gitDir, 'index'), join(this.folder, 'index')];
    for (const name of ['index', 'index.lock']) this.#replace(name, '');
    copyFileSync(from, to, constants.COPYFILE_EXCL);
    const written = Math.floor(statSync(from).mtimeMs / 1000);
    utimesSync(to, written, written);
  }

  #currentStamp(): string {
    const files = [...STATE_FILES.map((name) => join(this.sources.tree.gitDir, name)), join(this.folder, 'HEAD')];
    return JSON.stringify(files.map(statOf).map((found) => [found?.ino, found?.size, found?.ctimeMs]));
  }
}
