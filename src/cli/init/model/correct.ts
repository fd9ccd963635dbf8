// Has the planner's model correct the rules' proposal, and accepts its answer only if every line holds.

import type { Agent } from '../../../agent/agent.js';
import { CONFIG_PATHS } from '../../../core/config/config.js';
import { parseConfig } from '../../../core/config/config-file.js';
import { Stop } from '../../../core/stop.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { Tree } from '../../../workspace/tree/tree.js';
import { NOTHING_PASSED, proposedConfigText } from '../proposed-config.js';
import type { Tooling } from '../steps/index.js';
import { AllowedTools } from './allowed-tools.js';
import { type CiBrief, correctionTask } from './prompt.js';
import type { Correction, Service, Source } from './schema.js';
import { problemWithHost, problemWithService, problemWithSource } from './sources.js';
import { toTooling } from './to-tooling.js';

/** How often a proposal with problems goes back to the model. */
const MAX_RETURNS = 3;

const outerPorts = ({ ports }: Service): number[] => ports.map((port) => Number.parseInt(port, 10));

/** `files` are the committed ones. */
function findProblems(correction: Correction, brief: CiBrief, files: ProjectFiles): string[] {
  const { tools, services, hosts, setup, checks } = correction;
  const allowed = new AllowedTools(files, brief.ci, brief.draft.tools);
  function problemsIn<Line extends { from: Source }>(
    field: string,
    lines: Line[],
    problemWith: (line: Line, index: number) => string | false | undefined = () => undefined,
  ): string[] {
    return lines.flatMap((line, index) => {
      const { file } = line.from;
      const text = brief.ci.definitions.get(file) ?? (brief.paths.includes(file) ? files.read(file) : undefined);
      return [problemWithSource(line.from, text), problemWith(line, index)].flatMap((problem) =>
        problem ? `${field}[${index}]: ${problem}` : [],
      );
    });
  }
  const problemWithCommand = (run: string): string | false =>
    /\$\{\{|\$\{?(GITHUB|RUNNER)_/.test(run) && "It has an expression or a variable of CI's runner.";
  return [
    ...problemsIn('tools', tools, (tool) =>
      tool.uses && !brief.hasSetupAction ? 'GitLab has no actions.' : allowed.problemWith(tool),
    ),
    ...problemsIn('services', services, (service, index) =>
      services
        .slice(0, index)
        .flatMap(outerPorts)
        .some((port) => outerPorts(service).includes(port))
        ? 'Another service has that port on localhost.'
        : problemWithService(service, brief.ci),
    ),
    ...problemsIn('hosts', hosts, (host) => problemWithHost(host, brief.ci)),
    ...problemsIn('setup', setup, ({ run }) => problemWithCommand(run)),
    ...problemsIn('checks', checks, ({ name, run, cwd }, index) => {
      if (checks.findIndex((each) => each.name === name) < index) return `Another check is named ${name}.`;
      if (cwd && !files.has(cwd)) return `The repository has no folder ${cwd}. If the setup makes it, use \`cd\`.`;
      return problemWithCommand(run);
    }),
    ...problemsAsConfig(toTooling(correction, brief, files)),
  ];
}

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

export async function correctTooling(agent: Agent, brief: CiBrief, tree: Tree, files: ProjectFiles): Promise<Tooling> {
  let returns = 0;
  function objection(correction: Correction): string | undefined {
    const problems = findProblems(correction, brief, files);
    if (problems.length === 0) return undefined;
    if (++returns > MAX_RETURNS) throw new Stop('model', "The model's proposal did not match your CI.", 'Try again.');
    return `${problems.join('\n')}\nCorrect each, or leave the line out and say so under \`leftOut\`. Then submit again.`;
  }
  return toTooling(await agent.run({ ...correctionTask(brief, tree), objection }), brief, files);
}
