import { findStep, type JobDefinition } from './jobs.ts';

export type JobResult = 'success' | 'failure' | 'skipped';

export interface Step {
  job: string;
  /** As the shipped YAML has it. Undefined for a `run:` step. */
  uses?: string;
  name: string;
  result?: string;
  outputs: Record<string, string>;
}

/** A line of `act --json`. */
interface Entry {
  msg: string;
  jobID?: string;
  matrix?: object;
  jobResult?: JobResult;
  stepID?: string[];
  stepResult?: string;
  raw_output?: boolean;
  command?: string;
  name?: string;
  arg?: string;
  content?: string;
}

function readEntry(line: string): Entry {
  try {
    return JSON.parse(line);
  } catch {
    return { msg: line };
  }
}

export function readActLog(output: string, definitions: JobDefinition[], product: string) {
  const jobs: Record<string, JobResult> = Object.fromEntries(definitions.map(({ id }) => [id, 'skipped']));
  const steps: Step[] = [];
  const summaries: Record<string, string> = {};
  const lines: string[] = [];
  const legs = new Set<string>();
  const running = new Map<string, Step>();

  for (const entry of output.split('\n').filter(Boolean).map(readEntry)) {
    const { msg, jobID: job, stepID = [] } = entry;
    if (msg.startsWith('LocalRepositoryCache')) continue;
    lines.push(`${job ? `[${job}] ` : ''}${msg.trimEnd()}`);
    const definition = definitions.find(({ id }) => id === job);
    if (!job || !definition || entry.raw_output) continue;

    legs.add(`${job} ${JSON.stringify(entry.matrix ?? {})}`);
    // A job that started has failed until act says otherwise.
    if (jobs[job] === 'skipped') jobs[job] = 'failure';
    if (entry.jobResult) jobs[job] = entry.jobResult;
    // act reads a composite's summary file once more after its last step.
    if (entry.command === 'summary' && !summaries[job]?.endsWith(entry.content ?? '')) {
      summaries[job] = (summaries[job] ?? '') + entry.content;
    }

    const key = [job, ...stepID].join('/');
    const name = /^⭐ Run Main (.*)/s.exec(msg)?.[1];
    if (name) {
      steps.push({ job, uses: findStep(definition.steps, stepID, product)?.uses, name, outputs: {} });
      running.set(key, steps.at(-1) as Step);
    }
    const step = running.get(key);
    if (step && entry.stepResult) step.result ??= entry.stepResult;
    if (step && entry.command === 'set-output') step.outputs[entry.name ?? ''] = entry.arg ?? '';
  }
  // `started` counts each leg of a matrix as a job.
  return { jobs, started: legs.size, steps, summaries, log: lines.join('\n') };
}
