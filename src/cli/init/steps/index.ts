// Chooses the toolchain, the setup and the checks from a repository's CI, and from conventions where CI does not say.

import { isDeepStrictEqual } from 'node:util';
import { Check, MAX_CHECKS, Setup } from '../../../core/checks/checks.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { type Ci, type CiJob, originOf } from '../ci/job.js';
import { type Services, servicesOf } from '../services.js';
import { actionName } from './actions.js';
import { describeLeftOut } from './left-out.js';
import { pickJobs } from './pick-jobs.js';
import { readJobSteps } from './read-job.js';
import { type CheckLine, type SetupLine, sandboxLines } from './sandbox-lines.js';
import type { ToolStep } from './sort-script.js';

export interface Tooling {
  /** The jobs that were followed. */
  origins: string[];
  jobs: CiJob[];
  /** These run outside the sandbox, from the default branch. */
  tools: (ToolStep & { origin: string })[];
  setup: SetupLine[];
  checks: Record<string, CheckLine>;
  services: Services;
  hasSubmodules: boolean;
  /** What CI does and the proposal does not, and why. */
  leftOut: string[];
}

/** Without a setup action to export them, the services' variables are written in front of each command. */
export function chooseTooling(files: ProjectFiles, ci: Ci, { hasSetupAction = true } = {}): Tooling {
  const jobs = ci.jobs.map((job) => readJobSteps(files, job));
  const picked = pickJobs(files, ci, jobs);
  const services = servicesOf(
    files,
    picked.filter(({ checks }) => checks.length === 0 || checks.some(({ purpose }) => purpose === 'test')),
  );
  const tooling: Tooling = {
    origins: [],
    jobs: [],
    tools: [],
    setup: [],
    checks: {},
    services,
    hasSubmodules: picked.some(({ job }) => job.hasSubmodules),
    leftOut: describeLeftOut(files, ci, jobs, picked),
  };
  // An installer of many tools is told which by an input, or by its ref.
  const toolKey = (step: ToolStep): string =>
    'uses' in step
      ? `${actionName(step).replace(/-pkgs$/, '')} ${step.with.tool ?? step.with.crate ?? /\/install(?:-action)?@(.*)/.exec(step.uses)?.[1]}`
      : step.run;

  /** The checks of jobs that only build. */
  const builds = new Set<CheckLine>();

  for (const each of picked) {
    const origin = originOf(each.job);
    const lines = sandboxLines(files, each, hasSetupAction ? services.variables : []);
    const setup = [...tooling.setup];
    for (const line of lines.setup) {
      // Another `uv sync` would remove the packages that are already there.
      const run = setup.some((other) => /\b(uv sync|pip3? install)/.test(other.run))
        ? line.run.replace(/\buv sync(?!.*--inexact)/, '$& --inexact')
        : line.run;
      if (setup.some(({ key }) => key === line.key)) continue;
      // Poetry and PDM use the checkout's environment once it exists, so they must install into it too.
      setup.splice(line.key === '.venv' ? 0 : setup.length, 0, { ...line, run });
    }
    const fitting = lines.checks
      .filter(({ names, origin: _, ...check }) => Check.safeParse({ ...check, name: names[0] }).success)
      .slice(0, MAX_CHECKS - Object.keys(tooling.checks).length);
    const setupFits = Setup.safeParse(setup.map(({ run }) => run)).success;
    if (!setupFits || fitting.length < lines.checks.length)
      tooling.leftOut.unshift(`More commands, or longer ones, than the configuration takes (${origin}).`);
    if (!setupFits || (fitting.length === 0 && lines.checks.length > 0)) continue;
    tooling.origins.push(origin);
    tooling.jobs.push(each.job);
    tooling.setup = setup;
    for (const check of fitting) {
      const same = Object.values(tooling.checks).find(({ run, cwd }) => run === check.run && cwd === check.cwd);
      if (!each.checks.every(({ purpose }) => purpose === 'build')) builds.delete(same ?? check);
      else if (!same) builds.add(check);
      if (same) continue;
      const numbered = Array.from({ length: MAX_CHECKS }, (_, index) => `${check.names[0]}-${index + 2}`);
      tooling.checks[[...check.names, ...numbered].find((name) => !(name in tooling.checks)) as string] = check;
    }
    const earlier = tooling.tools.map(toolKey);
    const isRepeated = (step: ToolStep, index: number): boolean =>
      earlier.includes(toolKey(step)) || each.tools.slice(0, index).some((other) => isDeepStrictEqual(other, step));
    tooling.tools.push(
      ...each.tools.filter((step, index) => !isRepeated(step, index)).map((step) => ({ origin, ...step })),
    );
    for (const step of each.tools) if ('uses' in step) addComponents(tooling.tools, step);
  }
  // Checks share one checkout, so those builds go last. In CI no other job sees their output, and a linter may reject it.
  const ordered = Object.entries(tooling.checks).sort(([, a], [, b]) => Number(builds.has(a)) - Number(builds.has(b)));
  return { ...tooling, checks: Object.fromEntries(ordered) };
}

/** The first job's toolchain also gets the parts that a later job asks for, such as rustfmt or PHPStan. */
function addComponents(tools: ToolStep[], later: Extract<ToolStep, { uses: string }>): void {
  const first = tools.find((step) => 'uses' in step && actionName(step) === actionName(later));
  if (!first || !('uses' in first)) return;
  for (const input of ['components', 'tools'].filter((name) => later.with[name])) {
    const all = `${first.with[input] ?? ''},${later.with[input]}`.split(/[,\s]+/).filter(Boolean);
    first.with = { ...first.with, [input]: [...new Set(all)].join(',') };
  }
}
