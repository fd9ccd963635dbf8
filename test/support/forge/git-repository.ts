// The bare repository behind a test double.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { deflateSync } from 'node:zlib';
import { launchSync, type Outcome } from '../launcher.ts';

/** Text by path. `null` deletes a file; one that starts with `#!` is made executable. */
export type Files = Record<string, string | Buffer | null>;

/** Keeps the machine's own git configuration out of the test double. */
export const gitEnvironment = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

/** What differs between code hosts. */
export interface HostRules {
  /** The refs that the host keeps for itself, and that nobody may push to. */
  ownRefs: string;
  preReceiveHook: string;
  emailOf: (user: string) => string;
}

const READS = ['cat-file', 'diff', 'log', 'ls-tree', 'merge-base', 'merge-tree', 'rev-parse'];
const NO_REF =
  /^(--(?!all|branches|tags|glob|remotes|stdin)[\w-]+(=.*)?|-\w+|blob|[0-9a-f]{40}(\.{2,3}[0-9a-f]{40}|\^\{commit\}|:.*)?)$/;

/** Whether git is only asked about objects by their ids, so that its answer cannot change once there is one. */
function isAboutIds(args: string[]): boolean {
  const [command = '', ...rest] = args.filter((word) => word !== '--literal-pathspecs');
  const revisions = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  return READS.includes(command) && revisions.every((word) => NO_REF.test(word)) && /[0-9a-f]{40}/.test(`${revisions}`);
}

export class GitRepository {
  readonly path: string;
  readonly emailOf: HostRules['emailOf'];
  private readonly settled = new Map<string, Outcome>();

  constructor(path: string, defaultBranch: string, { ownRefs, preReceiveHook, emailOf }: HostRules) {
    this.path = path;
    this.emailOf = emailOf;
    for (const folder of ['hooks', 'objects', 'refs/heads']) mkdirSync(join(path, folder), { recursive: true });
    writeFileSync(join(path, 'HEAD'), `ref: refs/heads/${defaultBranch}\n`);
    const config = `[core]\nrepositoryformatversion = 0\nbare\n[http]\nreceivepack\n[uploadpack]\nallowAnySHA1InWant\nallowFilter\n[receive]\nhideRefs = ${ownRefs}\nautoGc = false\n`;
    writeFileSync(join(path, 'config'), config);
    writeFileSync(join(path, 'hooks', 'pre-receive'), preReceiveHook, { mode: 0o755 });
  }

  private spawn(args: string[], { input, env }: { input?: string; env?: object } = {}) {
    const question = isAboutIds(args) ? args.join('\0') : undefined;
    const outcome =
      (question && this.settled.get(question)) ||
      launchSync(['git', ...args], { cwd: this.path, input, env: { ...gitEnvironment, ...env } });
    // With 1, git says no. It gives 128 and a message for an object that it lacks, which may yet arrive.
    const isNo = outcome.exitCode === 1 && args[0] === 'merge-base' && outcome.stderr.length === 0;
    if (question && (outcome.exitCode === 0 || isNo)) this.settled.set(question, outcome);
    return outcome;
  }

  run(args: string[], options?: { input?: string; env?: object }): string {
    const { exitCode, stdout, stderr } = this.spawn(args, options);
    if (exitCode !== 0) throw new Error(`git ${args.join(' ')} failed: ${stderr}`);
    return stdout.toString().trimEnd();
  }

  /** The output, or undefined where git answers no. */
  ask(args: string[]): string | undefined {
    const { exitCode, stdout } = this.spawn(args);
    return exitCode === 0 ? stdout.toString().trimEnd() : undefined;
  }

  /** The commit that a branch, tag or id names. The hosts know no `~`, `^` or `@{}`. */
  resolve(ref: string): string | undefined {
    if (/[~^:]|@\{|^-/.test(ref)) return undefined;
    const question = ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`];
    return /^[0-9a-f]{40}$/.test(ref)
      ? this.ask(question)
      : (this.branch(ref.replace(/^refs\/heads\//, '')) ?? this.ask(question));
  }

  /** Refs are never packed here, and reading one saves a process on nearly every request. */
  ref(name: string): string | undefined {
    const file = join(this.path, name);
    if (name.includes('..') || posix.normalize(name) !== name) return undefined;
    try {
      return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8').trim() : undefined;
    } catch {
      return undefined;
    }
  }

  branch(name: string): string | undefined {
    return this.ref(`refs/heads/${name}`);
  }

  read(ref: string, path: string): Buffer | undefined {
    const { exitCode, stdout } = this.spawn(['cat-file', 'blob', `${this.branch(ref) ?? ref}:${path}`]);
    return exitCode === 0 ? stdout : undefined;
  }

  isAncestor(ancestor: string, descendant: string): boolean {
    return this.ask(['merge-base', '--is-ancestor', ancestor, descendant]) !== undefined;
  }

  /** The tree that merging gives, or undefined on a conflict. */
  mergeTree(ours: string, theirs: string): string | undefined {
    return this.ask(['merge-tree', '--write-tree', this.resolve(ours) ?? ours, this.resolve(theirs) ?? theirs]);
  }

  /** Newest first. */
  log(...revisions: string[]) {
    const format = '--format=%H%x01%T%x01%P%x01%an%x01%ae%x01%aI%x01%cn%x01%ce%x01%B';
    const entries = this.run(['log', '-z', format, ...revisions, '--']).split('\0');
    return entries.filter(Boolean).map((entry) => {
      const [sha = '', tree, parents = '', author = '', email = '', date, ...rest] = entry.split('\x01');
      const [committer = '', committerEmail = '', message = ''] = rest;
      const parentList = parents.split(' ').filter(Boolean);
      return {
        sha,
        tree,
        parents: parentList,
        author,
        email,
        date,
        committer,
        committerEmail,
        message: message.trim(),
      };
    });
  }

  /** As `git hash-object -w` does, without a process for each file. */
  private writeBlob(text: string | Buffer): string {
    const object = Buffer.concat([Buffer.from(`blob ${Buffer.byteLength(text)}\0`), Buffer.from(text)]);
    const id = createHash('sha1').update(object).digest('hex');
    const file = join(this.path, 'objects', id.slice(0, 2), id.slice(2));
    mkdirSync(dirname(file), { recursive: true });
    if (!existsSync(file)) writeFileSync(file, deflateSync(object));
    return id;
  }

  /** The tree of `parent` with these files changed. */
  writeTree(parent: string | undefined, files: Files): string {
    const env = { GIT_INDEX_FILE: join(this.path, 'scratch-index') };
    if (parent) this.run(['read-tree', parent], { env });
    const entries = Object.entries(files).map(([path, text]) => {
      if (text === null) return `0 ${'0'.repeat(40)}\t${path}\0`;
      return `${`${text}`.startsWith('#!') ? '100755' : '100644'} ${this.writeBlob(text)}\t${path}\0`;
    });
    this.run(['update-index', '-z', '--index-info'], { env, input: entries.join('') });
    const tree = this.run(['write-tree'], { env });
    rmSync(env.GIT_INDEX_FILE, { force: true });
    return tree;
  }

  writeCommit({ tree, parents, user, message }: { tree: string; parents: string[]; user: string; message: string }) {
    const identity = ['-c', `user.name=${user}`, '-c', `user.email=${this.emailOf(user)}`];
    return this.run([...identity, 'commit-tree', tree, ...parents.flatMap((sha) => ['-p', sha])], { input: message });
  }
}
