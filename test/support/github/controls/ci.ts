import {
  addStatus,
  CI_PATH,
  type Ci,
  type CiOutcome,
  type CiTrigger,
  type StatusOutcome,
  startCi,
  updateCi,
} from '../model/ci.ts';
import { found } from '../model/refusal.ts';
import { type JobOutcome, putJob } from '../model/runs.ts';
import type { State } from '../model/state.ts';

export function ciControls(state: State) {
  const commitAt = (ref: string) => found(state.git.resolve(ref), `No commit is named ${ref}`);

  function ciRun(ref: string) {
    const sha = commitAt(ref);
    return state.runs.findLast((run) => run.path === CI_PATH && run.sha === sha);
  }

  return {
    /** The newest CI run for a branch or commit. */
    ciRun,

    /** What CI does from now on when a pull request opens, its head moves, or failed jobs are re-run. */
    setCi(answer: Ci['answer'] | CiOutcome, { onReady = false } = {}): void {
      state.ci = { answer: typeof answer === 'function' ? answer : () => answer, onReady };
    },

    /** Moves a commit's CI run on, job by job. That approves a held run. Starts one where there is none, as for the base's own results. */
    updateCi(ref: string, outcome: CiOutcome) {
      const sha = commitAt(ref);
      const run = ciRun(sha);
      if (run) {
        updateCi(state, run, outcome);
        return run;
      }
      const pull = state.pulls.find(({ headSha }) => headSha === sha);
      const branch = pull?.head ?? (state.git.branch(ref) ? ref : state.defaultBranch);
      return startCi(state, { sha, branch, event: pull ? 'pull_request' : 'push', actor: state.owner }, outcome);
    },

    /** One more run for a branch's head: of another workflow, for another event, or under a `run-name`. */
    startCi(branch: string, outcome: CiOutcome, details: Partial<CiTrigger> = {}) {
      const trigger = { sha: commitAt(branch), branch, event: 'pull_request', actor: state.owner, ...details };
      return startCi(state, trigger, outcome);
    },

    setStatus: (ref: string, status: StatusOutcome) => addStatus(state, commitAt(ref), status),

    /** A check run from an app other than Actions: it belongs to no workflow run. */
    setCheck: (ref: string, { app = 'other-app', ...outcome }: JobOutcome & { app?: string }) =>
      putJob(state, { attempt: 1, sha: commitAt(ref), app }, outcome),

    requireChecks(names: string[], options: { branch?: string; by?: 'protection' | 'ruleset' } = {}): void {
      state.requiredChecks[options.by ?? 'protection'].set(options.branch ?? state.defaultBranch, names);
    },
  };
}
