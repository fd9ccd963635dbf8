// Has the planner's model correct the rules' proposal, and accepts its answer only if every line holds.

import type { Agent } from '../../../agent/agent.js';
import { CONFIG_PATHS } from '../../../core/config/config.js';
import { parseConfig } from '../../../core/config/config-file.js';
import { Stop } from '../../../core/stop.js';
import type { Tree } from '../../../workspace/tree/tree.js';
import { NOTHING_PASSED, proposedConfigText } from '../proposed-config.js';
import type { Tooling } from '../steps/index.js';
import { AllowedTools } from './allowed-tools.js';
import { type CiBrief, correctionTask } from './prompt.js';
import type { Correction, Service, Source } from './schema.js';
import { Sources } from './sources.js';
import { toTooling } from './to-tooling.js';

/** How often a proposal with problems goes back to the model. */
const MAX_RETURNS = 3;
/** Characters that the preview would not show, apart from tabs and line breaks. */
const HIDDEN = /[^\P{C}\t\n]|[\u2028\u2029]/u;

const outerPorts = ({ ports }: Service): number[] => ports.map((port) => Number.parseInt(port, 10));

const textsIn = (value: unknown): string[] =>
  typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : [`${value}`];

const problemWithCommand = (run: string): string | false =>
  /\$\{\{|\$\{?(GITHUB|RUNNER)_/.test(run) && "It has an expression or a variable of CI's runner.";

function problemsAsConfig(tooling: Tooling): string[] {
  const settings = { tooling, rules: {}, allow: tooling.services, startedBy: '', hasNoCi: false };
  try {
    parseConfig(proposedConfigText(settings, NOTHING_PASSED), CONFIG_PATHS[0]);
    return [];
  } catch (error) {
    if (error instanceof Stop) return [error.message];
    throw error;
  }
}

function findProblems(correction: Correction, brief: CiBrief, sources: Sources): string[] {
  const { tools, services, hosts, setup, checks, leftOut } = correction;
  const allowed = new AllowedTools(brief.files, brief.ci, brief.draft.tools);
  function problemsIn<Line extends { from: Source }>(
    field: string,
    lines: Line[],
    problemWith: (line: Line, index: number) => string | false | undefined,
  ): string[] {
    return lines.flatMap((line, index) => {
      const isHidden = textsIn({ ...line, from: { ...line.from, quote: '' } }).some((text) => HIDDEN.test(text));
      const problems = [
        isHidden && 'It has a control character.',
        sources.problemWith(line.from),
        problemWith(line, index),
      ];
      return problems.flatMap((problem) => (problem ? `${field}[${index}]: ${problem}` : []));
    });
  }
  return [
    ...problemsIn('tools', tools, (tool) =>
      tool.uses && !brief.hasSetupAction ? 'GitLab has no actions.' : allowed.problemWith(tool),
    ),
    ...problemsIn('services', services, (service, index) => {
      const taken = services.slice(0, index).flatMap(outerPorts);
      if (outerPorts(service).some((port) => taken.includes(port)))
        return 'Another service has that port on localhost.';
      return sources.problemWithService(service);
    }),
    ...problemsIn('hosts', hosts, (host) => sources.problemWithHost(host)),
    ...problemsIn('setup', setup, ({ run }) => problemWithCommand(run)),
    ...problemsIn('checks', checks, ({ name, run, cwd = '.' }, index) => {
      if (checks.findIndex((each) => each.name === name) < index) return `Another check is named ${name}.`;
      if (brief.files.list(cwd).length === 0)
        return `The repository has no folder ${cwd}. If the setup makes it, use \`cd\`.`;
      return problemWithCommand(run);
    }),
    ...(checks.length + leftOut.length === 0 ? ['There is no check, and no reason under `leftOut`.'] : []),
    ...problemsAsConfig(toTooling(correction, brief, sources)),
  ];
}

export async function correctTooling(agent: Agent, brief: CiBrief, tree: Tree): Promise<Tooling> {
  const sources = new Sources(brief.files, brief.ci);
  let returns = 0;
  function objection(correction: Correction): string | undefined {
    const problems = findProblems(correction, brief, sources);
    if (problems.length === 0) return undefined;
    if (++returns > MAX_RETURNS) throw new Stop('model', "The model's proposal did not match your CI.", 'Try again.');
    return `${problems.join('\n')}\nCorrect each, or leave the line out and say so under \`leftOut\`. Then submit again.`;
  }
  return toTooling(await agent.run({ ...correctionTask(brief, tree), objection }), brief, sources);
}
