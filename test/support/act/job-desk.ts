// Hands each job its own tokens when its first action starts. join-job.mjs is the other end.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { GitHub } from '../github/index.ts';
import type { JobDefinition } from './jobs.ts';

/** What act knows as GITHUB_TOKEN. The test double does not accept it. */
export const PLACEHOLDER_TOKEN = 'token-of-no-job-in-particular';

/** Awaited before a job's first action. `fail` fails the job there, as a rejection at a gate or a lost runner does. */
export type BeforeJob = (job: string, runId: number) => unknown;

interface Shift {
  github: GitHub;
  runId: number;
  jobs: JobDefinition[];
  beforeJob?: BeforeJob;
  oidc?: Record<string, string>;
}

export async function openJobDesk({ github, runId, jobs, beforeJob, oidc }: Shift) {
  const admissions = new Map<string, ReturnType<typeof admit>>();
  const tokens: string[] = [];
  const errors: unknown[] = [];

  async function admit(job: string) {
    const [definition, twin] = jobs.filter(({ id }) => id === job);
    if (!definition || twin) throw new Error(`Exactly one job must have the id "${job}"`);
    if ((await beforeJob?.(job, runId)) === 'fail') return undefined;
    const token = github.actionsToken(definition.permissions, { job, runId });
    tokens.push(token);
    // As on GitHub, these reach JavaScript actions but not `run:` steps.
    const { ACTIONS_RESULTS_URL } = github.env;
    const env = { ACTIONS_RESULTS_URL, ACTIONS_RUNTIME_TOKEN: github.runtimeToken(runId, job) };
    const mayAsk = definition.permissions['id-token'] === 'write';
    return { placeholder: PLACEHOLDER_TOKEN, token, env: { ...env, ...(mayAsk && oidc) } };
  }

  const server = createServer(async (request, response) => {
    const job = request.url?.slice(1) ?? '';
    if (!admissions.has(job)) admissions.set(job, admit(job));
    const admission = await admissions.get(job)?.catch((error) => void errors.push(error));
    if (admission) response.end(JSON.stringify(admission));
    else response.writeHead(403).end(`The test kept the job ${job} from starting.`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,

    /** Throws what `beforeJob` threw, so that an assertion in it fails the test. */
    close(): void {
      server.close();
      server.closeAllConnections();
      for (const token of tokens) github.revokeToken(token);
      if (errors.length > 0) throw errors[0];
    },
  };
}
