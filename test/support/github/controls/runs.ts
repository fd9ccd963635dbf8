import { dispatchWorkflow } from '../model/dispatches.ts';
import type { Dispatch, Environment, Run } from '../model/records.ts';
import { Violation } from '../model/refusal.ts';
import { addRun, findRun, type JobOutcome, moveRun, putRunJobs } from '../model/runs.ts';
import { ACTIONS_BOT, type State } from '../model/state.ts';
import { runView } from '../views/runs.ts';
import { type By, webhookEvent } from './events.ts';

type Decision = By & { comment?: string; environment?: string };

export function runControls(state: State) {
  function decide(runId: number, verdict: 'approved' | 'rejected' | 'skipped', decision: Decision) {
    const { user = state.owner, comment = '', environment = 'fix-issue' } = decision;
    findRun(state, runId).approvals.push({ user, state: verdict, comment, environment });
  }

  function dispatchEvent({ workflow, ref, inputs, actor, runId }: Dispatch) {
    const event = webhookEvent(state, 'workflow_dispatch', actor, { workflow, ref: `refs/heads/${ref}`, inputs });
    return { ...event, runId };
  }

  return {
    run: (id: number) => findRun(state, id),

    /** Starts a new run or, given the `id` of one that is queued or finished, that one. */
    startRun(details: Partial<Run> = {}): Run {
      const known = state.runs.find((run) => run.id === details.id);
      if (!known) return addRun(state, details);
      moveRun(state, Object.assign(known, details), 'in_progress');
      return known;
    },

    finishRun(id: number, conclusion = 'success', jobs: JobOutcome[] = []): void {
      const run = findRun(state, id);
      putRunJobs(state, run, jobs);
      moveRun(state, run, 'completed', conclusion);
    },

    /** `undefined` removes it. */
    setEnvironment(name: string, environment: Environment | undefined): void {
      if (environment) state.environments.set(name.toLowerCase(), environment);
      else state.environments.delete(name.toLowerCase());
    },

    approveRun: (runId: number, decision: Decision = {}) => decide(runId, 'approved', decision),
    rejectRun: (runId: number, decision: Decision = {}) => decide(runId, 'rejected', decision),
    /** An administrator starts the gated job without its reviewers. */
    bypassGate: (runId: number, decision: Decision = {}) => decide(runId, 'skipped', decision),

    /** A person presses "Run workflow". */
    dispatch(inputs: Dispatch['inputs'], options: By & { workflow?: string } = {}) {
      const { user = state.owner, workflow = '.github/workflows/fix-issue.yml' } = options;
      return dispatchEvent(dispatchWorkflow(state, { workflow, ref: state.defaultBranch, inputs, actor: user }));
    },

    dispatchEvent,

    /** The `workflow_run` event for a run that has completed. */
    workflowRunEvent(runId: number) {
      const run = findRun(state, runId);
      if ((run.triggeringActor ?? run.actor) === ACTIONS_BOT && run.conclusion === 'action_required') {
        throw new Violation('a run that the Actions token caused, and that is still held, raises no workflow_run');
      }
      const view = runView(state, run);
      const workflow = { id: view.workflow_id, name: run.name, path: run.path, state: 'active' };
      return webhookEvent(state, 'workflow_run', run.actor, { action: 'completed', workflow, workflow_run: view });
    },
  };
}
