// Parses a user's workflow file leniently: a part with an unexpected shape counts as absent.
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { matchesFilter } from './filter-pattern.js';

export const WORKFLOWS_FOLDER = '.github/workflows';

const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const Names = optional(z.union([Text.transform((name) => [name]), z.array(Text)]));
const mapOf = <T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> => z.record(z.string(), value).catch({});
const Texts = mapOf(Text.catch(''));
/** The key that holds an `env` which is written as one expression. */
export const WHOLE_ENV = '=';
const Env = z.preprocess((env) => (typeof env === 'string' ? { [WHOLE_ENV]: env } : env), Texts);
const Permissions = optional(z.union([z.string(), z.record(z.string(), z.string())]));

const TriggerFields = z
  .object({
    types: Names,
    workflows: Names,
    branches: Names,
    'branches-ignore': Names,
    tags: Names,
    'tags-ignore': Names,
    paths: Names,
    'paths-ignore': Names,
    inputs: mapOf(z.unknown()),
    secrets: mapOf(z.unknown()),
  })
  .partial()
  .catch({});

export interface Trigger extends z.infer<typeof TriggerFields> {
  /** Some of it could not be read, so it may start the workflow less often than its fields say. */
  isUnclear?: boolean;
}

const Trigger = z.unknown().transform((written): Trigger => {
  const fields: Record<string, unknown> = TriggerFields.parse(written);
  const entries = z.record(z.string(), z.unknown()).safeParse(written ?? {}).data;
  const isClear = entries && Object.keys(entries).every((key) => fields[key] !== undefined);
  return isClear ? fields : { ...fields, isUnclear: true };
});

const RunSettings = z.object({ shell: optional(Text), 'working-directory': optional(Text) });
const Defaults = optional(z.object({ run: RunSettings }));

export const WorkflowStep = RunSettings.extend({
  id: optional(Text),
  name: optional(Text),
  if: optional(Text),
  'continue-on-error': optional(Text),
  uses: optional(Text),
  run: optional(Text),
  with: Texts,
  env: Env,
});
export type WorkflowStep = z.infer<typeof WorkflowStep>;

/** The steps of a `parallel` group count as steps of the job. */
const Steps = z
  .array(z.union([z.object({ parallel: z.array(WorkflowStep) }).transform(({ parallel }) => parallel), WorkflowStep]))
  .transform((steps) => steps.flat());

const Service = z.looseObject({ image: Text.catch(''), env: Texts, ports: Names, options: optional(Text) });
export type Service = z.infer<typeof Service>;

const WorkflowJob = z.object({
  name: optional(Text),
  needs: Names,
  if: optional(Text),
  uses: optional(Text),
  with: Texts,
  env: Env,
  secrets: z.union([z.literal('inherit'), Texts]).catch({}),
  permissions: Permissions,
  'runs-on': z.unknown().optional(),
  'continue-on-error': optional(Text),
  environment: z.unknown().optional(),
  defaults: Defaults,
  container: z.unknown().optional(),
  strategy: optional(z.object({ matrix: mapOf(z.unknown()) })),
  services: mapOf(z.preprocess((service) => (typeof service === 'string' ? { image: service } : service), Service)),
  steps: Steps.catch([]),
});
export type WorkflowJob = z.infer<typeof WorkflowJob>;

const Definition = z.object({
  name: optional(Text),
  on: z.preprocess(
    (on) =>
      typeof on === 'string' || Array.isArray(on) ? Object.fromEntries([on].flat().map((event) => [event, {}])) : on,
    mapOf(Trigger),
  ),
  env: Texts,
  defaults: Defaults,
  permissions: Permissions,
  jobs: mapOf(WorkflowJob),
});

export interface Workflow extends z.infer<typeof Definition> {
  path: string;
  /** The name by which `workflow_run` refers to it. */
  name: string;
  text: string;
}

/** Undefined if the text is not a YAML map. */
export function readWorkflow(path: string, text: string): Workflow | undefined {
  const document = parseDocument(text, { logLevel: 'silent' });
  if (document.errors.length > 0) return undefined;
  try {
    const definition = Definition.parse(document.toJS());
    return { ...definition, path, text, name: definition.name || path };
  } catch {
    return undefined;
  }
}

export function matchesBranch(trigger: Trigger, branch: string): boolean {
  return matchesFilter(trigger.branches ?? ['**'], branch) && !matchesFilter(trigger['branches-ignore'] ?? [], branch);
}

/** A `push` trigger that filters only tags matches no branch. */
export function matchesPush(push: Trigger, branch: string): boolean {
  const onlyTags = (push.tags || push['tags-ignore']) && !push.branches && !push['branches-ignore'];
  return !onlyTags && matchesBranch(push, branch);
}

/**
 * Escapes a workflow's name for `on.workflow_run.workflows`, which takes patterns. GitHub cannot parse a bare `C++`
 * there.
 */
export const patternFor = (workflowName: string): string => workflowName.replace(/[\\*+?[\]]|^!/g, '\\$&');

/** The base and head branches of a pull request. */
export interface PullBranches {
  base: string;
  branch: string;
}

/** What starts this workflow for a pull request, if anything does. `ready` is the pull request leaving draft. */
export function startsOn({ on }: Workflow, { base, branch }: PullBranches): 'pull' | 'ready' | 'push' | undefined {
  const { pull_request: pull, push } = on;
  const types = pull && matchesBranch(pull, base) ? (pull.types ?? ['synchronize']) : [];
  if (types.includes('synchronize')) return 'pull';
  if (push && matchesPush(push, branch)) return 'push';
  return types.includes('ready_for_review') ? 'ready' : undefined;
}

/** Whether none of the workflow's jobs run while the pull request is a draft. */
export function waitsForReady(workflow: Workflow, branches: PullBranches): boolean {
  const jobs = Object.values(workflow.jobs);
  const skipsDrafts = jobs.length > 0 && jobs.every((job) => job.if?.includes('pull_request.draft'));
  return skipsDrafts || startsOn(workflow, branches) === 'ready';
}
