// Turns a GitLab job's `before_script` and `script` into steps.

import { parse } from 'unbash';
import type { ScriptStep } from '../job.js';
import type { GitLabJob } from './keywords.js';
import type { JobServices } from './services.js';
import { environmentOf, type JobVariables, withoutCaching, withShorthandFilled } from './variables.js';

const CHANGES_THE_SHELL = /^(cd|pushd|popd|export|source|\.)(\s|$)|^\w+=("[^"]*"|'[^']*'|\$\(.*\)|\S*)$/;

/** Jobs are root in their container, so these need no `sudo` to be told from the project's own commands. */
const TUNES_THE_CONTAINER =
  /\bssh-(agent|add|keyscan)\b|\/\.ssh\b|^(echo|printf|cat|grep|sed|find|cp|mv|rm|ln|mkdir|chmod) .*[ >]\/etc\//s;

function withoutContainerTuning(script: string): string {
  return parse(script)
    .commands.filter(({ pos, end }) => TUNES_THE_CONTAINER.test(script.slice(pos, end)))
    .reduceRight((rest, { pos, end }) => `${rest.slice(0, pos)}true${rest.slice(end)}`, script);
}

/** The commands of a script that set its folder or its variables. */
function shellSettingsIn(script: string): string[] {
  return parse(script)
    .commands.flatMap(({ command }) => (command.type === 'AndOr' ? [...command.commands] : [command]))
    .filter(({ type }) => type === 'Command')
    .map(({ pos, end }) => script.slice(pos, end))
    .filter((text) => CHANGES_THE_SHELL.test(text));
}

/** GitLab runs both in one shell, and each step has its own. So the second repeats what the first did to the shell. */
export function readScripts(job: GitLabJob, variables: JobVariables, { onLocalhost }: JobServices): ScriptStep[] {
  const written = [job.before_script, job.script].map((lines) =>
    withoutContainerTuning(withoutCaching(lines.map((line) => line.trimEnd()).join('\n'))),
  );
  const filled = withShorthandFilled(written, environmentOf(variables, written.join('\n')));
  const [before = '', main = ''] = filled.scripts.map((script) => onLocalhost(script));
  const values = Object.entries(filled.env);
  const env = Object.fromEntries(values.map(([name, value]) => [name, onLocalhost(value, name)]));
  return [before, [...shellSettingsIn(before), main].join('\n')]
    .filter((run) => run.trim())
    .map((run) => ({ run, env }));
}
