// Reads the GitLab CI jobs that run for an ordinary merge request, in its own pipeline or in its branch's.

import { GITLAB_CI_PATH } from '../../../../core/gitlab-ci/file.js';
import { codeList } from '../../../../features/doctor/line.js';
import type { ProjectFiles } from '../../../../features/doctor/project-files.js';
import type { PullBranches } from '../../../../forge/github/workflow-file.js';
import { type Ci, type CiJob, nameOf, originOf, UNKNOWN, type Variables } from '../job.js';
import { expandMatrix, legsByTask, taskOf } from '../matrix.js';
import type { GitLabJob } from './keywords.js';
import { inherited, type Pipeline, type Reading, readPipeline } from './pipeline.js';
import { firstMatch, predefinedVariables, type Situation, startOf } from './rules.js';
import { readScripts } from './scripts.js';
import { imageName, readServices } from './services.js';
import { expand, namesUsedIn } from './variables.js';

/** GitLab's limit. */
const MAX_CHILD_DEPTH = 2;
const OTHER_SYSTEM = /windows|\bwin(32|64)?\b|mac-?os|\b(osx|darwin|xcode|freebsd|openbsd|netbsd)\b/i;

const PART_NAME = /(^|_)(package|module|project|crate|component|workspace|service|app)(_(name|dir|path))?$/i;
/** Such a job formats, releases or compares, even if some of its commands look like checks. */
const CHANGES_THE_REPOSITORY = /\bgit (commit|push|reset --hard)\b/;

export interface GitLabCi extends Ci {
  /** Sentences about what could not be read, apart from `unreadable`. */
  notRead: string[];
}

/** A job that starts, with what its pipeline needs to know about it. */
interface Started {
  source: GitLabJob;
  job: CiJob;
  variables: Variables;
}

/** The legs of `parallel:matrix` for each task, with the most ordinary first. */
function legsOf({ parallel }: GitLabJob, usualVersions: string[]): Variables[][] {
  return legsByTask({ include: (parallel?.matrix ?? []).flatMap(expandMatrix) }, usualVersions) as Variables[][];
}

/** Jobs that share a script often say in a variable which package each is for, as in `pnpm --filter $PNPM_WORKSPACE`. */
function taskInVariables({ script, variables }: GitLabJob): string {
  const named = namesUsedIn(script.join('\n')).filter((name) => PART_NAME.test(name));
  return [...new Set(named.flatMap((name) => variables[name] ?? []))].join(' ');
}

function readLeg(
  pipeline: Pipeline,
  { id, file, job: source }: Pipeline['jobs'][number],
  { leg, situation }: { leg: Variables; situation: Situation },
): Started | undefined {
  const own = { ...source.variables, ...leg };
  const written = { ...situation.variables, ...inherited(pipeline.variables, source.inherit.variables), ...own };
  const startWith = (hasChanges: boolean): ReturnType<typeof startOf> =>
    startOf(source, { ...situation, variables: written, hasChanges }, pipeline.workflow.rules !== undefined);
  const start = startWith(true);
  if (!start) return undefined;
  const variables = { ...written, ...start.variables };
  // The branch's name is only an example, which serves the rules and must not end up in a command.
  const values = {
    ...variables,
    CI_COMMIT_REF_NAME: UNKNOWN,
    CI_COMMIT_BRANCH: UNKNOWN,
    CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: UNKNOWN,
  };
  const services = readServices(source, values);
  const container = source.image && imageName(source.image.name, values);
  const steps = readScripts(source, { all: values, own: Object.keys(own), used: pipeline.used }, services);
  const paths = startWith(false) ? undefined : start.changes?.map((glob) => expand(glob, variables));
  const job: CiJob = {
    file,
    id,
    task: taskOf(leg) || taskInVariables(source),
    steps: steps.map((step) => ({ ...step, mayFail: start.mayFail })),
    services: services.services,
    container,
    obstacle: source.script.some((line) => CHANGES_THE_REPOSITORY.test(line)) ? 'commits, pushes or resets' : undefined,
    hasMatrix: source.parallel !== undefined,
    isForOtherSystem: OTHER_SYSTEM.test(
      expand([id, container, ...source.tags].join(' '), variables).replaceAll('_', '-'),
    ),
    paths,
    // It starts for a few named files, so it does not test the whole project.
    isUnusual: paths?.every((glob) => !glob.includes('*')) ?? false,
    hasSubmodules: /^(normal|recursive)$/.test(variables.GIT_SUBMODULE_STRATEGY ?? ''),
    secrets: Object.keys(source.secrets),
  };
  return { source, job, variables };
}

/** The jobs whose artifacts this one is given, each after those that it was given itself. */
function suppliersOf(taker: Started, all: Started[], stages: string[], chain: Started[] = []): Started[] {
  const { needs, dependencies, stage } = taker.source;
  const named = dependencies ?? needs?.flatMap(({ job, artifacts }) => (artifacts ? job : []));
  const position = (name: string): number => ['.pre', ...stages, '.post'].indexOf(name);
  // Without a list it gets those of all earlier stages. A job in another image hardly builds what this one tests.
  const supplies = ({ job, source }: Started): boolean =>
    named ? named.includes(job.id) : position(source.stage) < position(stage) && job.container === taker.job.container;
  const direct = all.filter(
    (each) =>
      (each.source.artifacts?.paths || each.source.artifacts?.untracked) && supplies(each) && !chain.includes(each),
  );
  direct.sort((a, b) => position(a.source.stage) - position(b.source.stage));
  const found = new Set<Started>();
  for (const each of direct)
    for (const one of [...suppliersOf(each, all, stages, [...chain, ...direct]), each]) found.add(one);
  return [...found];
}

/** `passed` are the variables that a parent pipeline hands down, which outrank the child's own. */
function readJobs(reading: Reading, root: unknown, situation: Situation, passed: Variables[] = []): CiJob[] {
  const read = readPipeline(reading, root, situation);
  const { rules } = read.workflow;
  const rule = rules && firstMatch(rules, { ...situation, variables: { ...read.variables, ...situation.variables } });
  if (rules && (!rule || rule.when === 'never')) return [];
  const pipeline = { ...read, variables: { ...read.variables, ...rule?.variables, ...passed.at(-1) } };

  const started = pipeline.jobs.flatMap((each) =>
    legsOf(each.job, Object.values(pipeline.variables)).flatMap((legs) => {
      const options = legs.flatMap((leg) => readLeg(pipeline, each, { leg, situation }) ?? []);
      const mustPass = options.filter(({ job }) => !job.isForOtherSystem && !job.steps[0]?.mayFail);
      // Each leg of a trigger may start another part's pipeline.
      return each.job.trigger ? options : (mustPass[0] ?? options[0] ?? []);
    }),
  );
  return started.flatMap((each): CiJob[] => {
    const { source, job, variables } = each;
    if (source.environment || source.release || source.pages || job.id === 'pages') return [];
    if (source.trigger?.project) reading.unreadable.add(source.trigger.project);
    if (source.trigger) {
      if (passed.length >= MAX_CHILD_DEPTH || source.allow_failure) return [];
      const own = { ...variables, CI_PIPELINE_SOURCE: 'parent_pipeline' };
      const children = readJobs(reading, source.trigger.include, { ...situation, variables: own }, [...passed, own]);
      return children.map((child) => ({ ...child, caller: job.id, paths: child.paths ?? job.paths }));
    }
    const earlier = suppliersOf(each, started, pipeline.stages).flatMap(({ job: supplier }) =>
      supplier.steps.map((step) => ({ ...step, origin: originOf(supplier) })),
    );
    return [{ ...job, steps: job.steps.length > 0 ? [...earlier, ...job.steps] : [] }];
  });
}

/** Many projects write a job for each version in place of a matrix. All but the newest that must pass are unusual. */
function withOlderVersionsMarked(jobs: CiJob[]): CiJob[] {
  const workOf = ({ container = '', task, steps }: CiJob): string =>
    JSON.stringify([container.replace(/\d+(\.\d+)*/g, '#'), task, steps.map((step) => 'run' in step && step.run)]);
  const isNewer = (other: CiJob, job: CiJob): boolean =>
    (other.container ?? '').localeCompare(job.container ?? '', 'en', { numeric: true }) > 0;
  const mustPass = jobs.filter(({ steps }) => !steps.at(-1)?.mayFail);
  return jobs.map((job) =>
    mustPass.some((other) => isNewer(other, job) && workOf(other) === workOf(job)) ? { ...job, isUnusual: true } : job,
  );
}

/** `paths` are the repository's files. */
export function readGitLabCi(files: ProjectFiles, paths: string[], branches: PullBranches): GitLabCi {
  const reading: Reading = { files, unreadable: new Set(), templates: new Set(), notRead: new Set() };
  const jobsIn = (kind: 'merge request' | 'branch', branch: string): CiJob[] => {
    const variables = predefinedVariables(kind, { ...branches, branch });
    return files.has(GITLAB_CI_PATH) ? readJobs(reading, GITLAB_CI_PATH, { variables, paths, hasChanges: true }) : [];
  };
  const without = (jobs: CiJob[], others: CiJob[]): CiJob[] =>
    jobs.filter((job) => !others.some((other) => other.file === job.file && nameOf(other) === nameOf(job)));
  const onMergeRequest = jobsIn('merge request', branches.branch);
  const jobs = withOlderVersionsMarked([
    ...onMergeRequest,
    ...without(jobsIn('branch', branches.branch), onMergeRequest),
  ]);
  const unreadable = [...reading.unreadable];
  const templates = [...reading.templates];
  const notRead = [
    ...reading.notRead,
    ...(templates.length > 0 ? [`GitLab's own templates were not read: ${codeList(templates)}.`] : []),
  ];
  return {
    jobs,
    otherJobs: without(jobsIn('branch', branches.base), jobs),
    agentSetup: undefined,
    unreadable,
    notRead,
  };
}
