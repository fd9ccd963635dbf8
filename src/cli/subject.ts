import { readFileSync, type Stats, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { namesPlanFile, type PlanFile, planFileOf } from '../core/plan/plan-file.js';
import { Stop } from '../core/stop.js';
import { decodeText } from '../text/decode.js';
import { parseTarget, type Target } from './target.js';

const MAX_READ = 1024 * 1024;

/** What `run` is to work on: an issue or words, or nothing yet, and the plan if the user has one. */
export interface Subject {
  target: Target | undefined;
  planFile: PlanFile | undefined;
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function readPlanFile(cwd: string, path: string): PlanFile {
  const found = statOf(resolve(cwd, path));
  if (!found?.isFile()) {
    const remedy = 'Check the path, or describe the problem in words.';
    throw new Stop('usage', `The plan file ${path} ${found ? 'is not a file' : 'does not exist'}.`, remedy);
  }
  if (found.size > MAX_READ)
    throw new Stop('usage', `${path} is larger than 1 MiB.`, 'Check that it is the right file.');
  // The name is posted with the plan, and a whole path would tell of the user's machine.
  return planFileOf(basename(path), decodeText(readFileSync(resolve(cwd, path))));
}

export function subjectOf(asked: {
  argument: string | undefined;
  planPath?: string;
  cwd: string;
  serverUrl: string;
}): Subject {
  const { argument, cwd, serverUrl } = asked;
  const text = argument?.trim() ?? '';
  // With spaces in it, only a file that is there tells a path from words.
  const isPath = namesPlanFile(text) || (namesPlanFile(text.replaceAll(' ', '-')) && statOf(resolve(cwd, text)));
  const path = asked.planPath ?? (isPath ? text : undefined);
  const planFile = path === undefined ? undefined : readPlanFile(cwd, path);
  if (argument !== undefined && path !== text) return { target: parseTarget(argument, serverUrl), planFile };
  return { target: planFile && { words: planFile.text }, planFile };
}
