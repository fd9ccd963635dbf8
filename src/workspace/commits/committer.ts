import { isAbsolute, posix, relative } from 'node:path';
import { Config } from '../../core/config/config.js';
import { forbiddenBy, isInToolFolder, type Protection } from '../../core/config/paths.js';
import { commitText } from '../../text/escape.js';
import { inspectCommits } from '../history/inspect.js';
import type { Tree } from '../tree/tree.js';
import { findUncommittable } from './committable.js';
import { findAddedLocalPaths, findDamagedFiles } from './damaged-files.js';

export interface CommitRules {
  /** New files that the approved plan names. They are allowed even if they look like scratch files. */
  planned: string[];
  /** The paths of the tester's tests, which a fixer saves only to run them. */
  blindTests?: string[];
  /** Applies the team's pattern to a commit's subject line. */
  subject(subject: string): string;
  signOff: boolean;
  /** Defaults to the default configuration. */
  config?: Config & Protection;
  /** The commit that the change started from. The size limits apply to all commits since then together. */
  start?: string;
}

/** A commit that the model may not make. The message tells it what to do instead. */
export class CommitRefused extends Error {}

const NO_SECRETS = 'Take it out. If a test needs such a value, use a short one that is plainly made up.';
const UNDO_DAMAGE =
  'Put the file back with `git show HEAD:PATH > PATH`, and make your change with `edit`, which keeps the other bytes. ' +
  'Only if the task asks for this very change, commit again with the file in `intended`.';
const NO_LOCAL_PATHS = 'Use a relative path. If it only looks like one, commit again with the file in `intended`.';
const MAX_NAMED = 20;
const DO_WITHOUT = 'Do without it, and say so in `leftOut`.';

/**
 * Creates the implementer's commits. It takes only the named files and runs no hooks, so nothing is committed by
 * accident.
 */
export class Committer {
  readonly isForbidden: (path: string) => boolean;
  readonly #config: Config & Protection;

  constructor(
    private readonly tree: Tree,
    private readonly rules: CommitRules,
  ) {
    this.#config = rules.config ?? Config.parse({});
    this.isForbidden = forbiddenBy(this.#config, rules.planned);
  }

  /**
   * Commits the named files. `intended` lists those whose conversion or truncation is deliberate, and so is not damage.
   */
  async commit(message: string, named: string[], intended: string[] = []): Promise<string> {
    const { git, root } = this.tree;
    const fromRoot = (path: string): string => posix.normalize(isAbsolute(path) ? relative(root, path) : path);
    const paths = named.map(fromRoot);
    for (const path of paths.filter((one) => this.rules.blindTests?.includes(one))) {
      if ((await git.tryRun(['cat-file', '-e', `HEAD:${path}`])) !== undefined) continue;
      throw new CommitRefused(`${path} is the tester's, and is never committed. Add its case to the project's tests.`);
    }
    const merging = await this.isMerging();
    // Without the sandbox, a command may have staged other files.
    if (!merging) await git.run(['reset', '--quiet']);
    const conflicts = merging ? await this.listConflicts() : [];
    const [refused] = await this.#findUncommittable(paths, conflicts);
    if (refused) throw new CommitRefused(`${refused.join(' ')} Nothing was committed.`);
    const unresolved = conflicts.filter((path) => !paths.includes(path));
    if (unresolved.length > 0) {
      throw new CommitRefused(`A merge is under way. Resolve and name these too: ${unresolved.join(', ')}`);
    }
    await this.#runOrRefuse(
      ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'],
      `${paths.join('\0')}\0`,
    );
    if (!merging && (await git.tryRun(['diff-index', '--cached', '--quiet', 'HEAD'])) !== undefined) {
      throw new CommitRefused('Those files have no changes to commit.');
    }
    const exempt = new Set(intended.map(fromRoot));
    await this.#refuseDamage(
      paths.filter((path) => !exempt.has(path)),
      merging,
    );
    await this.#commitIndex(message, merging);
    return git.run(['show', '--stat', '--first-parent', '--no-show-signature', '--format=Committed %h %s', 'HEAD']);
  }

  /**
   * Commits the files that are allowed and skips the others. It is for formatters' output, so conversions are not
   * damage.
   */
  async commitAllowed(message: string, paths: string[]): Promise<void> {
    const refused = await this.#findUncommittable(paths, await this.listConflicts());
    const allowed = paths.filter((path) => !refused.has(path));
    if (allowed.length === 0) return;
    await this.commit(message, allowed, allowed).catch((error) => {
      if (!(error instanceof CommitRefused)) throw error;
    });
  }

  /**
   * Squashes the commits after `start` into one. If that is refused, it returns the reason and keeps them as they were.
   */
  async squash(start: string, message: string, trailer: string): Promise<string | undefined> {
    const { git } = this.tree;
    const head = await this.tree.head();
    await git.run(['reset', '--quiet']);
    await git.run(['reset', '--quiet', '--soft', start]);
    try {
      await this.#commitIndex(message, false, trailer);
      return undefined;
    } catch (error) {
      await git.run(['reset', '--quiet', head]);
      if (error instanceof CommitRefused) return error.message;
      throw error;
    }
  }

  async #refuseDamage(paths: string[], merging: boolean): Promise<void> {
    const others = [...(merging ? ['MERGE_HEAD'] : []), ...(this.rules.start ? [this.rules.start] : [])];
    const damaged = await findDamagedFiles(this.tree, paths, others);
    const withPaths = merging ? [] : await findAddedLocalPaths(this.tree, paths);
    if (damaged.length + withPaths.length === 0) return;
    if (!merging) await this.tree.git.run(['reset', '--quiet']);
    if (damaged.length === 0) {
      const named = withPaths.slice(0, MAX_NAMED).join(', ');
      throw new CommitRefused(`A path of this machine was added to ${named}. Nothing was committed. ${NO_LOCAL_PATHS}`);
    }
    const causes = damaged.slice(0, MAX_NAMED).map(({ path, cause }) => `${path} ${cause}`);
    throw new CommitRefused(`${causes.join(' ')} Nothing was committed. ${UNDO_DAMAGE}`);
  }

  async #commitIndex(message: string, merging: boolean, trailer = ''): Promise<void> {
    const [subject = '', ...body] = commitText(message).split('\n');
    const input = [this.rules.subject(subject), '', ...body, '', trailer].join('\n');
    await this.#inspectTrialCommit(input, merging ? ['HEAD', 'MERGE_HEAD'] : ['HEAD']);
    const signOff = this.rules.signOff ? ['--signoff'] : [];
    await this.#runOrRefuse(
      ['commit', '--quiet', '--no-verify', '--cleanup=whitespace', ...signOff, '--file=-'],
      input,
    );
  }

  /**
   * Inspects the commit on no branch before it is really made, because a later commit cannot take back forbidden
   * content.
   */
  async #inspectTrialCommit(message: string, parents: string[]): Promise<void> {
    const { git } = this.tree;
    const commitTree = ['commit-tree', await git.run(['write-tree']), ...parents.flatMap((parent) => ['-p', parent])];
    const range = {
      head: await git.run(commitTree, { input: message }),
      known: [this.rules.start ?? 'HEAD'],
      firstParent: true,
    };
    const violation = await inspectCommits(git, range, {
      config: this.#config,
      isForbidden: this.isForbidden,
      onlyHead: true,
    });
    if (!violation) return;
    if (parents.length === 1) await git.run(['reset', '--quiet']);
    throw new CommitRefused(
      `${violation.cause} Nothing was committed. ${violation.kind === 'secret' ? NO_SECRETS : DO_WITHOUT}`,
    );
  }

  /**
   * Runs git, and turns a failure into a refusal. A bad path or message is for the model to fix, and must not end its
   * work.
   */
  async #runOrRefuse(args: string[], input: string): Promise<void> {
    const { exitCode, stderr } = await this.tree.git.exec(args, { input });
    if (exitCode !== 0) throw new CommitRefused(`git refused, so nothing was committed: ${stderr.trim()}`);
  }

  /**
   * Files that differ from the last commit, or are new and not ignored. New files among installed packages are left out,
   * even if the repository does not ignore them, since every test run adds some.
   */
  async listUncommitted(): Promise<string[]> {
    const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=all'];
    const entries = await this.tree.git.list(status);
    const venvs = entries.flatMap((entry) => /^\?\? (.+\/)pyvenv\.cfg$/.exec(entry)?.[1] ?? []);
    const isInstalled = (path: string): boolean => isInToolFolder(path) || venvs.some((venv) => path.startsWith(venv));
    return entries.flatMap((entry) => (entry.startsWith('?') && isInstalled(entry.slice(3)) ? [] : entry.slice(3)));
  }

  async isMerging(): Promise<boolean> {
    return (await this.tree.git.tryRun(['rev-parse', '--quiet', '--verify', 'MERGE_HEAD'])) !== undefined;
  }

  listConflicts(): Promise<string[]> {
    return this.tree.git.list(['diff', '-z', '--name-only', '--diff-filter=U', '--ignore-submodules=all']);
  }

  #findUncommittable(paths: string[], conflicts: string[]): Promise<Map<string, string>> {
    return findUncommittable(this.tree, paths, {
      conflicts,
      planned: this.rules.planned,
      isForbidden: this.isForbidden,
    });
  }
}
