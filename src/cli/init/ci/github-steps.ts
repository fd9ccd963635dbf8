// Reads the steps of a GitHub Actions job that run for an ordinary pull request. Local actions are read in place.

import { parseEnv } from 'node:util';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { WorkflowStep } from '../../../forge/github/workflow-file.js';
import { fill, fillAll, holds, type Scope } from './expressions.js';
import { CHECKOUT, type CiStep, SECRET, UNKNOWN, type Variables } from './job.js';

/** Ends a cycle of actions or workflows that call each other. */
export const MAX_DEPTH = 4;
export const LOCAL = /^[.$]\//;

const Inputs = z.record(
  z.string(),
  z.object({ default: z.unknown().optional(), type: z.unknown().optional() }).catch({}),
);
const CompositeAction = z.object({ inputs: Inputs.catch({}), runs: z.object({ steps: z.array(WorkflowStep) }) });

export function inputsFor(declared: unknown, given: Variables, scope: Scope): Scope['inputs'] {
  const entries = Object.entries(Inputs.catch({}).parse(declared)).map(([name, input]) => {
    const value = given[name] ?? fill(`${input.default ?? ''}`, scope);
    return [name, input.type === 'boolean' ? value === 'true' : value];
  });
  return { ...given, ...Object.fromEntries(entries) };
}

export function secretsIn(env: Variables, scope: Scope): string[] {
  return Object.keys(env).filter((name) => fill(env[name] ?? '', scope).includes(SECRET));
}

function readAction(files: ProjectFiles, folder: string): z.infer<typeof CompositeAction> | undefined {
  const text = files.read(`${folder}/action.yml`) ?? files.read(`${folder}/action.yaml`) ?? '';
  try {
    return CompositeAction.parse(parseDocument(text, { logLevel: 'silent' }).toJS());
  } catch {
    return undefined;
  }
}

/** What a script appends to one of the runner's files. A value that is computed is unknown. */
function valuesWrittenTo(file: string, script: string, files: ProjectFiles): Variables {
  const listIn = (pattern: string): Variables =>
    parseEnv(files.read(new RegExp(pattern, 'm').exec(script)?.[1] ?? '.') ?? '') as Variables;
  const assigned = [...script.matchAll(/^(\w+)=["']?([\w.-]+)["']?$/gm)].map(([, name, value]) => [name, value]);
  const variables: Variables = { ...listIn('^(?:\\.|source) ([\\w./-]+)$'), ...Object.fromEntries(assigned) };
  // Versions are often kept in a file.
  const filled = (value: string): string =>
    value
      .replace(
        /^\$\(cat ([\w./-]+)\)$/,
        (whole, path: string) => /^[\w.-]+$/.exec(files.read(path)?.trim() ?? '')?.[0] ?? whole,
      )
      .replace(/^\$\{?(\w+)\}?$/, (whole, name: string) => variables[name] ?? whole);
  const lines = script.matchAll(new RegExp(`^(.*?)echo ["']?([\\w-]+)=(.*?)["']? *>> *"?\\$\\{?${file}`, 'gm'));
  const entries = [...lines].flatMap(([, before, name, written = '']) => {
    // It is under a condition, and the usual case is the one that sets nothing.
    if (before) return [];
    const value = filled(written);
    return [[name, /[$`]/.test(value.replaceAll(CHECKOUT, '')) ? UNKNOWN : value]];
  });
  return { ...listIn(`^cat "?([\\w./-]+)"? *>> *"?\\$\\{?${file}`), ...Object.fromEntries(entries) };
}

export function readSteps(files: ProjectFiles, steps: WorkflowStep[], outer: Scope, depth = 0): CiStep[] {
  return steps.flatMap((step): CiStep[] => {
    const env = { ...outer.env, ...fillAll(step.env, outer) };
    const scope = { ...outer, env };
    if (step.if !== undefined && !holds(step.if, scope)) return [];
    const mayFail = holds(step['continue-on-error'] ?? 'false', scope);
    const { uses, run = '', shell = '' } = step;
    if (!uses) {
      const cwd = fill(step['working-directory'] ?? '.', scope);
      const language = /^(python|node|ruby|perl|php|Rscript|julia)/.exec(shell)?.[0];
      const script = fill(language ? `${language} <<'END'\n${run}\nEND` : run, scope);
      // Later steps see what this one exports.
      Object.assign(outer.env, valuesWrittenTo('GITHUB_ENV', script, files.within(cwd)));
      const folder =
        /^echo ["']?\$[{(]?(?:GITHUB_WORKSPACE|PWD|pwd)[})]?(\/[\w./-]+)["']? *>> *"?\$\{?GITHUB_PATH/m.exec(script);
      if (folder) outer.env.PATH = `${CHECKOUT}${folder[1]}:$PATH`;
      if (step.id && outer.outputs)
        outer.outputs[step.id] = valuesWrittenTo('GITHUB_OUTPUT', script, files.within(cwd));
      return [{ name: step.name, run: script, cwd, env, secrets: secretsIn(step.env, outer), mayFail }];
    }
    const given = fillAll(step.with, scope);
    // A toolchain's action gives back the version that it was asked for.
    if (step.id && outer.outputs)
      outer.outputs[step.id] = Object.fromEntries(Object.entries(given).filter(([name]) => name.endsWith('-version')));
    const action = LOCAL.test(uses) && depth < MAX_DEPTH && readAction(files, uses.slice(2));
    if (!action) return [{ uses, with: given, env, mayFail }];
    const inner = { ...scope, env: { ...env }, outputs: {}, inputs: inputsFor(action.inputs, given, scope) };
    const ownFolder = /\$\{\{ *github\.action_path *\}\}|\$\{?GITHUB_ACTION_PATH\}?/g;
    const located = action.runs.steps.map((each) => ({
      ...each,
      run: each.run?.replace(ownFolder, `.${uses.slice(1)}`),
    }));
    return readSteps(files, located, inner, depth + 1).map((each) => ({ ...each, mayFail: each.mayFail || mayFail }));
  });
}
