// Turns the model's answer into the same form as the rules' proposal.

import type { ActionStep, CiJob } from '../ci/job.js';
import { servicesOf } from '../services.js';
import { withSafeInputs } from '../steps/actions.js';
import type { Tooling } from '../steps/index.js';
import type { CiBrief } from './prompt.js';
import type { Correction, Service } from './schema.js';
import { placeOf, type Sources } from './sources.js';

function jobWith({ name, image, ports, env = {}, health, from }: Service): CiJob {
  const options = health ? `--health-cmd "${health}" --health-interval 2s --health-retries 60` : '';
  return {
    file: from.file,
    id: from.job ?? '',
    steps: [],
    services: { [name]: { image, ports, env, options, otherKeys: [] } },
  };
}

export function toTooling(correction: Correction, { jobs, draft, files }: CiBrief, sources: Sources): Tooling {
  const serviceJobs = correction.services.map(jobWith);
  const started = servicesOf(
    files,
    serviceJobs.map((job) => ({ job, tools: [], commands: [] })),
  );
  const actions: ActionStep[] = [];
  const tools = correction.tools.map(({ uses, with: inputs = {}, name = 'Install tools', run = '', from }) => {
    const origin = sources.describe(from);
    if (!uses) return { name, run, origin };
    const step = withSafeInputs({ uses, with: inputs }, actions);
    actions.push(step);
    return { ...step, origin };
  });
  const checks = correction.checks.map(({ name, from, ...check }) => [
    name,
    { ...check, names: [name], origin: sources.describe(from, check.run) },
  ]);
  const cited = correction.checks.flatMap(
    ({ from }) => jobs.find(({ file, id }) => file === from.file && id === from.job) ?? [],
  );
  return {
    origins: correction.checks.map(({ from }) => placeOf(from)),
    // Only their images count. The model has chosen the services and the installs.
    jobs: [...cited.map((job) => ({ ...job, services: {}, steps: [] })), ...serviceJobs],
    tools,
    setup: correction.setup.map(({ run, from }) => ({ run, key: run, origin: sources.describe(from, run) })),
    checks: Object.fromEntries(checks),
    services: {
      ...started,
      steps: started.steps.map((step, index) => ({
        ...step,
        origin: sources.describe((correction.services[index] as Service).from),
      })),
      hosts: [...new Set([...started.hosts, ...correction.hosts.map(({ host }) => host)])],
    },
    hasSubmodules: draft.hasSubmodules,
    leftOut: correction.leftOut,
  };
}
