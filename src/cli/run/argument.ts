// Reads the argument of `fix-issue run`, which is an issue, a failed run, a description or a plan file.
import { readFileSync, type Stats, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseRunAddress, type RunAddress } from '../../core/failed-run/address.js';
import { looksLikePlanFile, type PlanFile, parsePlanFile } from '../../core/plan/plan-file.js';
import { Stop } from '../../core/stop.js';
import { decodeText } from '../../text/decode.js';
import { parseTarget, type Target, type TargetContext } from '../project/target.js';

const MAX_PLAN_BYTES = 1024 * 1024;

/** The issue, run or description to work on, if one was given, and the user's plan file, if any. */
export interface RunArgument {
  target: Target | RunAddress | undefined;
  planFile: PlanFile | undefined;
}

function tryStat(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function readPlanFile(cwd: string, path: string): PlanFile {
  const stats = tryStat(resolve(cwd, path));
  if (!stats?.isFile()) {
    const remedy = 'Check the path, or give a description of the problem.';
    throw new Stop('usage', `The plan file ${path} ${stats ? 'is not a file' : 'does not exist'}.`, remedy);
  }
  if (stats.size > MAX_PLAN_BYTES)
    throw new Stop('usage', `${path} is larger than 1 MiB.`, 'Check that it is the right file.');
  // Keep only the file's name: it is posted with the plan, and a full path would reveal the user's folders.
  return parsePlanFile(basename(path), decodeText(readFileSync(resolve(cwd, path))));
}

export function readRunArgument(
  options: { argument: string | undefined; planPath?: string; cwd: string },
  context: TargetContext,
): RunArgument {
  const { argument, cwd } = options;
  const text = argument?.trim() ?? '';
  // Text with spaces counts as a path only if the file exists. Otherwise it is a description.
  const isPath =
    looksLikePlanFile(text) || (looksLikePlanFile(text.replaceAll(' ', '-')) && tryStat(resolve(cwd, text)));
  const path = options.planPath ?? (isPath ? text : undefined);
  const planFile = path === undefined ? undefined : readPlanFile(cwd, path);
  if (argument !== undefined && path !== text)
    return { target: parseRunAddress(text) ?? parseTarget(argument, context), planFile };
  return { target: planFile && { description: planFile.text }, planFile };
}
