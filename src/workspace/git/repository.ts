import { type Credential, withToken } from '../../core/credential.js';
import type { ChangedFile } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { CONTINUE, commandName, phrase, thenResume } from '../../core/wording.js';
import { decodeText } from '../../text/decode.js';
import type { Git, GitResult } from './git.js';
import { adviceOnRefusedPush } from './push-refusals.js';
import { withNetworkRetries } from './retry.js';

/** Where commits are fetched from and pushed to. For a local run the URL is `.`, the clone itself. */
export interface Remote {
  url: string;
  token?: string;
  /** The user name that git sends with a token, if the forge wants a particular one. */
  user?: string;
  /**
   * The site's URL, for one that may share its host with other things. The token then goes only to URLs below it, and
   * git follows no redirect with it.
   */
  server?: string;
  pushToken?: Credential;
}

/** Compares two commits. Without the last flag, `ignore = all` in `.gitmodules` hides that a submodule was moved. */
export const DIFF_TREE = ['diff-tree', '-r', '--ignore-submodules=none'];
const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--no-relative', '--find-renames', '--submodule=short'];
/** Prints a patch with three lines of context, as GitHub shows it. */
export const PATCH_DIFF = [...DIFF_TREE, '--patch', '--unified=3', ...PLAIN_DIFF];

/** For a push into the user's own clone, which must not run their hooks or change their checked-out files. */
const LOCAL_RECEIVE_PACK =
  '--receive-pack=git -c core.hooksPath=/dev/null -c receive.denyCurrentBranch=refuse -c receive.autoGc=false receive-pack';

/**
 * Reads a clone's objects, and fetches and pushes. It never touches a work tree, and only a local push creates a ref.
 */
export class Repository {
  readonly #knownCommits = new Set<string>();

  constructor(
    readonly git: Git,
    private readonly remote: Remote,
  ) {}

  async has(commit: string): Promise<boolean> {
    if (this.#knownCommits.has(commit)) return true;
    if ((await this.git.tryRun(['cat-file', '-e', `${commit}^{commit}`])) !== undefined) this.#knownCommits.add(commit);
    return this.#knownCommits.has(commit);
  }

  /** Fetches a commit. A shallow clone gets only `depth` commits, and a full clone is never made shallow. */
  async fetchCommit(commit: string, depth = 1): Promise<void> {
    if (depth === 1 && (await this.has(commit))) return;
    const shallow = (await this.git.run(['rev-parse', '--is-shallow-repository'])) === 'true';
    if (!shallow && (await this.has(commit))) return;
    const empty = !shallow && (await this.git.run(['rev-list', '--all', '--max-count=1'])) === '';
    const depthFlag = shallow || empty ? [`--depth=${depth}`] : [];
    const fetch = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', ...depthFlag];
    const { exitCode, stderr } = await this.#runRemote([...fetch, this.remote.url, commit], this.remote.token);
    if (exitCode === 0) return;
    throw fetchFailure(`Commit ${commit.slice(0, 7)}`, stderr);
  }

  /** The branch's current commit on the remote, or undefined if there is no such branch. */
  async readRemoteHead(branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const { exitCode, stdout, stderr } = await this.#runRemote(['ls-remote', this.remote.url, ref], this.remote.token);
    if (exitCode !== 0) throw fetchFailure(`\`${branch}\``, stderr);
    return stdout
      .split('\n')
      .find((line) => line.endsWith(`\t${ref}`))
      ?.split('\t')[0];
  }

  async listRemoteBranches(): Promise<string[]> {
    const { url, token } = this.remote;
    const { exitCode, stdout, stderr } = await this.#runRemote(['ls-remote', '--heads', url], token);
    if (exitCode !== 0) throw fetchFailure('The list of branches', stderr);
    return [...stdout.matchAll(/\trefs\/heads\/(.+)$/gm)].map(([, name = '']) => name);
  }

  /** Fetches the branch's current commit from the remote, and returns it. */
  async fetchBranch(branch: string): Promise<string> {
    const head = await this.readRemoteHead(branch);
    if (!head) throw noSuchBranch(branch);
    await this.fetchCommit(head);
    return head;
  }

  /** Finds the commit of a version's tag on the remote: `1.2`, `v1.2`, or else a single tag such as `name-1.2`. */
  async findVersionTag(version: string): Promise<string | undefined> {
    const { stdout } = await this.#runRemote(['ls-remote', '--tags', this.remote.url], this.remote.token);
    // An annotated tag is listed again with its commit, and that later line replaces the first in the map.
    const tags = new Map(
      [...stdout.matchAll(/^(\w+)\trefs\/tags\/(.+?)(?:\^\{\})?$/gm)].map(([, id, name = '']) => [name, id]),
    );
    const bare = version.replace(/^v(?=\d)/i, '');
    const similar = [...tags].filter(
      ([name]) => name.endsWith(bare) && /(?:^|[-@/_])v?$/i.test(name.slice(0, -bare.length)),
    );
    return (
      tags.get(version) ??
      tags.get(bare) ??
      tags.get(`v${bare}`) ??
      (similar.length === 1 ? similar[0]?.[1] : undefined)
    );
  }

  /** Pushes without force. If the branch has moved, its new commits stay and ours are not pushed. */
  async push(commit: string, branch: string): Promise<void> {
    const push = ['push', '--porcelain', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
    const { url, token = '', pushToken = token } = this.remote;
    const args = [...push, ...(url === '.' ? [LOCAL_RECEIVE_PACK] : []), url, `${commit}:refs/heads/${branch}`];
    const { exitCode, stdout, stderr } = await withToken(pushToken, { contents: 'write' }, (writeToken) =>
      this.#runRemote(args, writeToken),
    );
    if (exitCode === 0) return;
    if (/\((fetch first|non-fast-forward)\)/.test(stdout)) throw overtakenStop(branch);
    if (/currently checked out/.test(stdout)) {
      const remedy = thenResume('The commits are kept. Switch to another branch');
      throw new Stop('forge', `\`${branch}\` is checked out, so it was left as it is.`, remedy);
    }
    const remedy = thenResume(`The commits are kept. ${adviceOnRefusedPush(stderr)}`);
    throw new Stop('forge', `The push to \`${branch}\` was refused.`, remedy, `${stdout}${stderr}`.slice(0, 2000));
  }

  async writeBundle(file: string, tree: Git, known: string[]): Promise<void> {
    await tree.run(['bundle', 'create', '--quiet', file, 'HEAD', '--not', ...known]);
  }

  async unbundle(file: string): Promise<void> {
    const checking = this.git.withSettings([['transfer.fsckObjects', 'true']]);
    await checking.run(['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', file, 'HEAD']);
  }

  readTreeId(commit: string): Promise<string> {
    return this.git.run(['rev-parse', `${commit}^{tree}`]);
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (await this.git.tryRun(['merge-base', '--is-ancestor', ancestor, commit])) !== undefined;
  }

  diff(base: string, head: string, paths: string[] = []): Promise<string> {
    return this.git.run([...PATCH_DIFF, base, head, '--', ...paths]);
  }

  /** A renamed file is listed under both its names. */
  async listChangedFiles(base: string, head: string): Promise<ChangedFile[]> {
    const entries = await this.git.list([...DIFF_TREE, '-z', '--numstat', '--no-renames', base, head]);
    return entries.map((entry) => {
      const [added, removed, ...path] = entry.split('\t');
      return { path: path.join('\t'), added: Number(added) || 0, removed: Number(removed) || 0 };
    });
  }

  listFiles(commit: string, keep: (path: string) => boolean = () => true): Promise<string[]> {
    return this.git.listWhere(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit], keep);
  }

  /** Reads a file's text without its last newline. For a symlink it returns the target path, as a diff does. */
  async readFile(commit: string, path: string): Promise<string | undefined> {
    const bytes = await this.git.readBytes(commit, path);
    return bytes && decodeText(bytes).replace(/\n$/, '');
  }

  async isBranchName(name: string): Promise<boolean> {
    return !name.startsWith('-') && (await this.git.tryRun(['check-ref-format', `refs/heads/${name}`])) !== undefined;
  }

  #runRemote(args: string[], token: string | undefined): Promise<GitResult> {
    return withNetworkRetries(() =>
      this.git.withSettings(tokenSettings(this.remote.url, { ...this.remote, token })).exec(args),
    );
  }
}

/** The settings that make git send a token to one remote, whether or not its URL ends in `.git`. */
export function tokenSettings(
  url: string,
  { token, user = 'x-access-token', server }: Pick<Remote, 'token' | 'user' | 'server'>,
): [string, string][] {
  if (!token) return [];
  const header = `Authorization: Basic ${Buffer.from(`${user}:${token}`).toString('base64')}`;
  // The empty value clears any header that the checkout step left behind.
  const headers = [url, `${url}.git`].flatMap((form): [string, string][] => [
    [`http.${form}.extraHeader`, ''],
    [`http.${form}.extraHeader`, header],
  ]);
  // After a redirect, git would send the header with its further requests, to whichever host that named.
  const redirects: [string, string][] = server ? [[`http.${url}.followRedirects`, 'false']] : [];
  return [['credential.helper', ''], ...headers, ...redirects];
}

function fetchFailure(what: string, stderr: string): Stop {
  const remedy = 'Check that the token can read the repository, and try again.';
  return new Stop('forge', `${what} could not be fetched: ${stderr.trim()}`, remedy);
}

export function noSuchBranch(branch: string): Stop {
  const remedy = phrase`Name one that exists, with \`base\` in the configuration or ${commandName(undefined, { base: 'NAME' })}.`;
  return new Stop('usage', `The base branch \`${branch}\` does not exist.`, remedy);
}

export function overtakenStop(branch: string): Stop {
  const remedy = phrase`${CONTINUE} to carry on from their commits.`;
  return new Stop('overtaken', `Somebody else pushed to \`${branch}\` meanwhile, so nothing was pushed.`, remedy);
}
