import { startCi } from './ci.ts';
import { newIssue } from './issues.ts';
import type { Pull } from './records.ts';
import { found, invalid, Refusal } from './refusal.ts';
import type { State } from './state.ts';

export interface NewPull {
  user: string;
  title: string;
  body?: string;
  head: string;
  base: string;
  draft?: boolean;
  fork?: { owner: string; sha: string };
}

export function findPull(state: State, number: number): Pull {
  return found(state.pulls.find((pull) => pull.number === number));
}

export function unknownBranch(field: string): Refusal {
  return new Refusal(422, 'Validation Failed', [{ resource: 'PullRequest', field, code: 'invalid' }]);
}

export function openPull(state: State, { user, title, body, head, base, draft = false, fork }: NewPull): Pull {
  const headOwner = fork?.owner ?? state.owner;
  const headSha = fork?.sha ?? state.git.branch(head);
  const baseSha = state.git.branch(base);
  if (!headSha) throw unknownBranch('head');
  if (!baseSha) throw unknownBranch('base');
  const rivals = state.pulls.filter((pull) => pull.state === 'open' && pull.headOwner === headOwner);
  if (rivals.some((pull) => pull.head === head && pull.base === base)) {
    throw invalid('PullRequest', `A pull request already exists for ${headOwner}:${head}.`);
  }
  if (state.git.isAncestor(headSha, baseSha)) throw invalid('PullRequest', `No commits between ${base} and ${head}`);
  if (!state.git.ask(['merge-base', baseSha, headSha])) {
    throw invalid('PullRequest', `The ${head} branch has no history in common with ${base}`);
  }
  const issue = newIssue(state, { title, body: body ?? null, user });
  const pull = { ...issue, head, headOwner, headSha, base, draft, mergedAt: null, mergeSha: null, mergeableDelay: 0 };
  state.pulls.push(pull);
  announceHead(state, pull, user);
  return pull;
}

/** Moves each open pull request to where its branch now stands. */
export function followBranches(state: State, actor: string): void {
  for (const pull of state.pulls) {
    if (pull.state !== 'open' || pull.headOwner !== state.owner) continue;
    const sha = state.git.branch(pull.head);
    if (sha === pull.headSha) continue;
    pull.updatedAt = state.now();
    if (sha) {
      pull.headSha = sha;
      announceHead(state, pull, actor);
    } else {
      pull.state = 'closed';
      pull.closedAt = pull.updatedAt;
    }
  }
}

export function isMergeable(state: State, pull: Pull): boolean {
  return state.git.mergeTree(`refs/heads/${pull.base}`, pull.headSha) !== undefined;
}

/** Null until GitHub has been asked often enough to work it out. */
export function mergeabilityOf(state: State, pull: Pull): boolean | null {
  return pull.state !== 'open' || pull.mergeableDelay-- > 0 ? null : isMergeable(state, pull);
}

function announceHead(state: State, pull: Pull, actor: string): void {
  state.git.run(['update-ref', `refs/pull/${pull.number}/head`, pull.headSha]);
  pull.mergeableDelay = state.settings.mergeableDelay;
  // A pull request with conflicts starts no `pull_request` run.
  if (isMergeable(state, pull)) startCi(state, { sha: pull.headSha, branch: pull.head, event: 'pull_request', actor });
}
