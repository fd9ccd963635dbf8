// Picks the legs of a GitHub Actions job to follow.

import type { WorkflowJob, WorkflowStep } from '../../../forge/github/workflow-file.js';
import { fill, holds, listFrom, type Scope } from './expressions.js';
import { isUnusual, legsByTask } from './matrix.js';

const STATIC_STEP =
  /lint|format|fmt|style|typ(es|ing|echeck)|analy|stan\b|psalm|phpcs|clippy|rubocop|mypy\b|credo|dialyzer|\bvet\b/i;

/** A matrix value that is a whole command, or a script's name or its end, as in `yarn test:${{ matrix.group }}`. */
const VALUE_AS_TASK =
  /^(?:(?:make|just|task|npm run|(?:pnpm|yarn|bun)(?: run)?) (?:\w+[:-])?\$\{\{ *matrix\.([\w-]+) *\}\}(?= |$)|\$\{\{ *matrix\.([\w-]+) *\}\}$)/;

function systemOf(job: WorkflowJob, scope: Scope): string {
  // A job that calls a workflow has no runner of its own, and passes one as an input.
  const runner = fill(Object.values({ ...job.with, runner: [job['runs-on']].flat().join(' ') }).join(' '), scope);
  if (/ubuntu|linux/i.test(runner)) return 'Linux';
  return (/windows/i.test(runner) && 'Windows') || (/macos/i.test(runner) && 'macOS') || 'Linux';
}

/** The scope of the job's most ordinary leg that must pass, or of several where the legs are different tasks. */
export function ordinaryLegs(job: WorkflowJob, outer: Scope, usualVersions: string[]): Scope[] {
  const axes = Object.entries(job.strategy?.matrix ?? {}).map(([key, values]) => [
    key,
    typeof values === 'string'
      ? listFrom(values, outer)
      : [values].flat().map((value) => (typeof value === 'string' ? fill(value, outer) : value)),
  ]);
  const isComputed = job.strategy !== undefined && axes.length === 0;
  const mayFail = (scope: Scope): boolean =>
    fill(job['continue-on-error'] ?? '', scope) === 'true' ||
    job.steps.some(({ 'continue-on-error': when = '' }) => when.includes('matrix') && holds(when, scope));
  const staticSteps = job.steps.filter(
    (step) => step.if?.includes('matrix.') && STATIC_STEP.test(`${step.name} ${step.run} ${step.if}`),
  );
  const countStatic = (scope: Scope): number => staticSteps.filter((step) => holds(step.if ?? '', scope)).length;
  const taskKeys = job.steps.flatMap(({ run = '' }) => VALUE_AS_TASK.exec(run.trim())?.slice(1).join('') ?? []);
  return legsByTask(Object.fromEntries(axes), usualVersions, taskKeys).flatMap((legs) => {
    const scopes = legs
      .map((leg): Scope => ({ ...outer, matrix: isComputed ? undefined : leg }))
      .filter((scope) => !mayFail(scope));
    const onLinux = scopes.filter((scope) => systemOf(job, scope) === 'Linux');
    const [first] = onLinux;
    if (!first) return scopes.slice(0, 1).map((scope) => ({ ...scope, os: systemOf(job, scope) }));
    // CI may run its static checks in some legs only. Such a leg is the better one, unless it runs nothing else.
    const most = Math.max(...onLinux.map(countStatic));
    const fullest = onLinux.find((scope) => countStatic(scope) === most) ?? first;
    const skips = ({ if: when, run }: WorkflowStep): boolean =>
      when !== undefined && /test|\.sh\b/.test(run ?? '') && holds(when, first) && !holds(when, fullest);
    const isOnlyStatic = isUnusual(fullest.matrix) || job.steps.some(skips);
    // One toolchain serves both, and linters are the more particular about its version.
    const versions = Object.entries(fullest.matrix ?? {}).filter(([, value]) => /^\d+(\.[\dx]+)*$/.test(`${value}`));
    const shared = Object.fromEntries(versions.filter(([key]) => /^\d\d|\./.test(`${first.matrix?.[key]}`)));
    return fullest !== first && isOnlyStatic
      ? [
          { ...first, matrix: { ...first.matrix, ...shared } },
          { ...fullest, matrix: { ...fullest.matrix, task: 'lint' } },
        ]
      : [fullest];
  });
}
