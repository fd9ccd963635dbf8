// The services and the context that every stage is given, and functions for using them.

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import type { ModelAccess } from '../agent/access.js';
import { type Agent, type AgentOptions, openAgent } from '../agent/agent.js';
import type { Conversation } from '../agent/events.js';
import type { Task } from '../agent/loop.js';
import { withVulnerabilityTool } from '../agent/tools/vulnerability.js';
import type { Config } from '../core/config/config.js';
import type { RoleName } from '../core/config/models.js';
import { rolesInUse } from '../core/config/providers.js';
import type { PublishTarget } from '../core/diagnose/schema.js';
import type { Journal } from '../core/ledger/journal.js';
import type { Ledger, RunId } from '../core/ledger/ledger.js';
import { PASSES } from '../core/ledger/pass-table.js';
import { SEQUENCE, type StageName } from '../core/ledger/sequence.js';
import { type Charge, marginOf, marginRecordName, PaidJob } from '../core/ledger/spend.js';
import { parseJson } from '../core/packing.js';
import type { PlanFile } from '../core/plan/plan-file.js';
import { finishedValue, type Results, type Route, type Value } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import type { Store, Stored } from '../core/store.js';
import type { Wording } from '../core/wording.js';
import type { Engine } from '../forge/engine.js';
import type { Forge } from '../forge/forge.js';
import { redactDeep } from '../text/redact.js';
import type { Workspace } from '../workspace/workspace.js';
import type { FinalRuns } from './final-run.js';
import { runOrReuseAnswer } from './saved-answers.js';

/** Where a run reports what it is doing: the job's log, or the terminal. */
export interface Progress {
  stage(name: StageName): void;
  note(line: string): void;
  warn(line: string): void;
}

export const DEFAULT_ENVIRONMENT = 'fix-issue';

/** How the stages are being run: as the jobs of the workflow, all in one job, or at a terminal. */
export type RunMode =
  | {
      kind: 'workflow';
      environment: string;
      actor: string;
      /** `route`'s input of that name. */
      conversation?: boolean;
    }
  | { kind: 'job' }
  | {
      kind: 'terminal';
      user: string;
      overrides: Partial<Config>;
      planFile?: PlanFile;
      /** How the terminal names commands. Absent when nobody reads the output, as in a backtest. */
      wording?: Wording;
      /** Asks the user where a diagnosed fix should go. */
      askWhereFixGoes(diff: string): Promise<PublishTarget>;
      /** Asks the user to approve the plan. Undefined when there is nobody to answer. */
      askForApproval(plan: string): Promise<{ approved: boolean; words: string } | undefined>;
    };

/** Everything that a run uses to reach the outside world. */
export interface Services {
  forge: Forge;
  /** Absent where no workflow of ours can run. */
  engine?: Engine | undefined;
  workspace: Workspace;
  store: Store;
  /** Present only at a terminal. On Actions it would be lost along with the runner's disk. */
  journal?: Journal;
  /** Present only where one process runs all the stages. */
  finalRuns?: FinalRuns;
  models: ModelAccess;
  progress: Progress;
  mode: RunMode;
  run: RunId;
  /** Aborts when the run is cancelled. Its reason is a Stop. */
  signal: AbortSignal;
  /** The newest save of the ledger that the running stage knows of. A read with a lower serial is stale. */
  latestSave?: { serial: number; overflow?: Ledger['overflow'] };
}

/** The wording for text that goes back to whoever started the run. Posted text uses `forge.wording`. */
export function wordingForUser({ mode, forge }: Pick<Services, 'mode' | 'forge'>): Wording {
  return (mode.kind === 'terminal' && mode.wording) || forge.wording;
}

/** False in a custom workflow that is not wired for `ask`, `remember` and a model's question. */
export const isWiredForConversation = ({ mode }: Pick<Services, 'mode'>): boolean =>
  mode.kind !== 'workflow' || mode.conversation === true;

/** For a step that only a workflow run takes. */
export function requireEngine({ engine }: Pick<Services, 'engine'>): Engine {
  if (!engine) throw new Error('A workflow run has no engine');
  return engine;
}

/** The page of this run, or of another. Null where there is none. */
export const runUrlOf = ({ engine, run }: Services, id = run.id): string | null => engine?.runUrl(id) ?? null;

/** What a stage is given. */
export interface Context<N extends StageName = StageName> extends Services {
  stage: N;
  route: Route;
  /** The results of this pass's earlier stages. */
  results: Results;
  /** Collects what this stage spends on models. */
  charges: Charge[];
  /** Collects what the models do, for the transcript. */
  conversations?: Conversation[];
  /** Ends the stage and hides all its output. Present only where a vulnerability would become public. */
  reportVulnerability?: () => Stop;
  /** Sets the value that the stage's result will hold if the stage stops afterwards. */
  setPartialResult(value: Value<N>): void;
}

/** The context of any stage, for code that stages share. */
export type AnyContext = Omit<Context, 'setPartialResult'>;

/** A stage's name as users see it. A pass that runs other code in the stage may give it another name. */
export function stageDisplayName(stage: StageName, { pass }: Pick<Route, 'pass'>): string {
  return PASSES[pass].shownAs?.[stage] ?? stage;
}

const FIRST_ROLE: Partial<Record<StageName, RoleName>> = {
  classify: 'classifier',
  plan: 'planner',
  retro: 'planner',
  ask: 'planner',
  implement: 'implementer',
  'review-lens': 'reviewer',
};

/** The roles whose keys must be present. New work needs them all, so that it does not fail halfway for lack of one. */
function rolesNeeded({ stage, route }: AnyContext): RoleName[] {
  const beginsWork = stage === 'classify' && route.jobs.includes('finalize');
  return beginsWork ? rolesInUse(route.config) : [FIRST_ROLE[stage] ?? 'judge'];
}

const paidJobOf = (stage: StageName): PaidJob | undefined =>
  PaidJob.options.find((name) => SEQUENCE[name].some((one) => one === stage));

/** The unreserved budget that goes with this much of a job's allowance. Without a ledger, the allowance is all there is. */
export function marginFor({ stage, route }: AnyContext, allowance: number): number {
  const job = paidJobOf(stage);
  return job && route.claim ? marginOf(job, allowance) : 0;
}

/** Opens the stage's agent, and connects it to the stage's charges, journal, transcript and vulnerability guard. */
export async function openStageAgent(
  context: AnyContext,
  limits: Pick<AgentOptions, 'allowance' | 'margin' | 'deadline'>,
  /** For a part of the stage that has its own role, and its own row in the costs. */
  part?: { name: string; role: RoleName },
): Promise<Agent> {
  const { models, route, signal, charges, stage, progress, reportVulnerability, journal } = context;
  const name = part?.name ?? stageDisplayName(stage, route);
  const report: AgentOptions['report'] = (charge) => charges.push({ stage: name, ...charge });
  const agent = await openAgent(models, {
    margin: marginFor(context, limits.allowance),
    ...limits,
    async recordMarginUse() {
      const job = paidJobOf(stage);
      if (job && route.claim) await storeJson(context, marginRecordName(job, route.claim), {});
    },
    config: route.config,
    roles: part ? [part.role] : rolesNeeded(context),
    signal,
    report,
    onReserved: (held, charge) => journal?.saveSpend(name, held, charge && { stage: name, ...charge }),
    note: (line) => progress.note(line),
  });
  return {
    ...agent,
    run(task) {
      // A judge without tools only sees text that another role has already had the chance to report.
      const mayReportVulnerability = reportVulnerability && (task.role !== 'judge' || task.tools.length > 0);
      return runOrReuseAnswer(context, task, (due) =>
        agent.run(
          withTranscript(
            mayReportVulnerability ? withVulnerabilityTool(due, reportVulnerability) : due,
            context.conversations,
          ),
        ),
      );
    },
  };
}

function withTranscript<R>(task: Task<R>, conversations: Conversation[] | undefined): Task<R> {
  if (!conversations) return task;
  const events: Conversation['events'] = [];
  conversations.push({ name: `The ${task.role}${task.label ? ` (${task.label})` : ''}`, events });
  return { ...task, listener: (event) => events.push(event) };
}

/** The stop for a step that was not given an earlier step's result. */
export function missingResult(what: string): Stop {
  const remedy = 'Pass its `result` output as the input of that name, and run this step only after it has succeeded.';
  return new Stop('usage', `This step needs the result of ${what}, which is missing or empty.`, remedy);
}

export function requireResult<N extends StageName>({ results }: AnyContext, name: N): Value<N> {
  const value = finishedValue(results, name);
  if (value === undefined) throw missingResult(`\`${name}\``);
  return value;
}

export async function storeJson({ store, workspace }: Services, name: string, value: unknown): Promise<Stored> {
  const file = join(workspace.folder, `${name}.json`);
  await writeFile(file, JSON.stringify(redactDeep(value)));
  return store.put(`${name}.json`, file);
}

/** Loads what `storeJson` stored. Undefined when it has expired, or is in a format that this release cannot read. */
export async function loadJson<T>({ store }: Services, stored: Stored, schema: z.ZodType<T>): Promise<T | undefined> {
  const file = await store.get(stored);
  return file ? schema.safeParse(parseJson(await readFile(file, 'utf8'))).data : undefined;
}
