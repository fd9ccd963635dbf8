import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { GitResult } from './git.js';
import type { PrivateRepository } from './private-repository.js';
import { type Remote, tokenSettings } from './repository.js';

/** How far back a shallow clone's history is fetched, one step at a time, while a question needs more. */
const DEPTHS = [100, 1_000, 10_000];
const FETCH_TIMEOUT_MS = 180_000;
const TIMEOUT_MS = 60_000;
const MAX_OUTPUT = 4_000_000;

/** These override the user's settings, some of which would run a program or read a file. */
const PLAIN_LOG = ['--no-show-signature', '--no-notes', '--no-decorate', '--no-mailmap', '--date=short'];
const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--submodule=short'];

export interface HistoryAnswer extends GitResult {
  /** The oldest commits that could be had, if the answer may have run into them. They seem to add every file. */
  endsAt: string[];
}

export interface LogQuery {
  path?: string | undefined;
  /** Only commits that add or remove this text. */
  text?: string | undefined;
  /** Only commits whose message has this text. */
  message?: string | undefined;
  count: number;
}

/**
 * Reads the history of one commit, and nothing else of the clone. git runs in a repository of its own with no refs and
 * no files, so older commits are fetched without changing the clone. Pass only commits that `findCommit` returned.
 */
export class BaseHistory {
  #repository: Promise<PrivateRepository> | undefined;
  #depths = DEPTHS;
  /** Questions take turns, since one may deepen the history under another. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly base: string,
    private readonly remote: Remote,
    private readonly open: () => Promise<PrivateRepository>,
  ) {}

  /**
   * Finds an ancestor of the base by the start of its id. The id is never given to git, which would also find, or even
   * fetch, a commit of another branch.
   */
  async findCommit(prefix: string): Promise<string | undefined> {
    let found: string | undefined;
    await this.#ask(
      async () => {
        let open = '';
        const onOutput = (piece: string): boolean => {
          const ids = (open + piece).split('\n');
          open = ids.pop() ?? '';
          found = ids.find((id) => id.startsWith(prefix.toLowerCase()));
          return !found;
        };
        return (await this.#private()).git.exec(['rev-list', this.base], { onOutput, timeoutMs: TIMEOUT_MS });
      },
      () => !found,
    );
    return found;
  }

  log(commit: string, { path, text, message, count }: LogQuery): Promise<HistoryAnswer> {
    const filters = [
      ...(text ? [`-S${text}`] : []),
      ...(message ? ['--fixed-strings', '--regexp-ignore-case', `--grep=${message}`] : []),
    ];
    const format = ['--format=%h %ad %an: %s', '--abbrev=10', `--max-count=${count}`];
    return this.#ask(
      async () => {
        // Only a file can be followed through its renames.
        const isFile = path && (await this.#run(['cat-file', '-t', `${commit}:${path}`])).stdout.trim() === 'blob';
        const flags = [...PLAIN_LOG, ...PLAIN_DIFF, ...format, ...filters, isFile ? '--follow' : '--no-follow'];
        return this.#run(['log', ...flags, commit, '--', ...(path ? [path] : [])]);
      },
      (output, ends) => output.split('\n').length <= count || startsALine(output, ends),
    );
  }

  blame(commit: string, path: string, { from, lines }: { from: number; lines: number }): Promise<HistoryAnswer> {
    const flags = [
      '--no-textconv',
      '--no-ignore-revs-file',
      '--root',
      '--abbrev=9',
      '--date=short',
      `-L${from},+${lines}`,
    ];
    return this.#ask(() => this.#run(['blame', ...flags, commit, '--', path]), startsALine);
  }

  /** A commit's message and its diff against its first parent. */
  show(commit: string, path: string | undefined): Promise<HistoryAnswer> {
    const flags = [...PLAIN_LOG, ...PLAIN_DIFF, '--format=commit %H%nParents: %p%n%ad %an%n%n%B', '--stat', '--patch'];
    return this.#ask(
      () => this.#run(['show', ...flags, '-m', '--first-parent', commit, '--', ...(path ? [path] : [])]),
      (_output, ends) => ends.includes(commit),
    );
  }

  async readFile(commit: string, path: string): Promise<Buffer | undefined> {
    return (await this.#private()).git.readBytes(commit, path);
  }

  /** Asks git, and asks again with more history for as long as the answer needs it and more can be had. */
  #ask(ask: () => Promise<GitResult>, needsMore: (output: string, ends: string[]) => boolean): Promise<HistoryAnswer> {
    const answer = this.#queue.then(async () => {
      for (;;) {
        const result = await ask();
        const ends = result.exitCode === 0 ? await this.#listShallowEnds() : [];
        if (ends.length === 0 || !needsMore(result.stdout, ends)) return { ...result, endsAt: [] };
        if (!(await this.#deepen())) return { ...result, endsAt: ends };
      }
    });
    this.#queue = answer.catch(() => undefined);
    return answer;
  }

  /** The base's ancestors whose parents have not been fetched. */
  async #listShallowEnds(): Promise<string[]> {
    const { git, gitDir } = await this.#private();
    const shallow = await readFile(join(gitDir, 'shallow'), 'utf8').catch(() => '');
    if (!shallow) return [];
    const ends: string[] = [];
    for (const id of (await git.run(['rev-list', '--max-parents=0', this.base])).split('\n')) {
      // git also lists the very first commit as shallow, if a fetch ended exactly there.
      if (shallow.includes(id) && /^tree \w+\nparent /.test(await git.run(['cat-file', 'commit', id]))) ends.push(id);
    }
    return ends;
  }

  async #deepen(): Promise<boolean> {
    const [depth, ...deeper] = this.#depths;
    const { url } = this.remote;
    // A local run has no remote, only the clone itself.
    if (depth === undefined || url === '.') return false;
    const fetch = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
    const git = (await this.#private()).git.withSettings(tokenSettings(url, this.remote));
    const call = { timeoutMs: FETCH_TIMEOUT_MS };
    const { exitCode } = await git.exec([...fetch, `--deepen=${depth}`, url, this.base], call);
    this.#depths = exitCode === 0 ? deeper : [];
    return exitCode === 0;
  }

  async #run(args: string[]): Promise<GitResult> {
    let stdout = '';
    const onOutput = (piece: string): boolean => {
      stdout += piece;
      return stdout.length < MAX_OUTPUT;
    };
    const result = await (await this.#private()).git.exec(args, { onOutput, timeoutMs: TIMEOUT_MS });
    return { ...result, stdout };
  }

  #private(): Promise<PrivateRepository> {
    this.#repository ??= this.open();
    return this.#repository;
  }
}

const startsALine = (output: string, commits: string[]): boolean =>
  commits.some((commit) => `\n${output}`.includes(`\n${commit.slice(0, 9)}`));
