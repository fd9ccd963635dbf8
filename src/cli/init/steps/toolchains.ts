// Completes a picked job's toolchain, where CI gets it in a way that does not carry over to the setup action.

import { type ActionStep, originOf } from '../ci/job.js';
import { uvPythonOf } from '../conventions/python.js';
import { actionName, asToolchain, isRustToolchain } from './actions.js';
import type { Command } from './commands.js';
import type { Language } from './programs.js';
import { byRank, type PickedJob } from './rank-jobs.js';
import type { JobSteps } from './read-job.js';
import type { ToolStep } from './sort-script.js';

const PYTHON_TOOLS = /^(uv(?=x?\b)|(poetry|pdm|pipenv|hatch|tox|nox)\b)/;
const NODE_TOOLS = /^(pnpm|bun)\b/;
const RUST_CHANNEL = /^(stable|beta|nightly(-[\d-]+)?|1\.\d+(\.\d+)?)$/;
/** Toolchains for which the conventions name no version, and the actions with which CI installs one. */
const INSTALLERS: Partial<Record<Language, string>> = {
  dotnet: 'actions/setup-dotnet',
  php: 'shivammathur/setup-php',
  elixir: 'erlef/setup-beam',
};

const actionsOf = (tools: ToolStep[]): ActionStep[] => tools.filter((step) => 'uses' in step);
const textOf = (step: ToolStep): string => ('uses' in step ? step.uses : step.run);

/** The programs that the job starts, that a runner does not have, and that nothing here installs. */
function missingPrograms({ tools, commands }: JobSteps, programs: RegExp): string[] {
  const installs = commands.filter(({ purpose }) => purpose === 'install');
  const installers = [
    ...tools.map(textOf),
    ...installs.flatMap(({ calls }) => calls.map(({ line }) => line).filter((line) => /\bpip3? install/.test(line))),
  ].join('\n');
  // A list of requirements may have any Python tool in it.
  if (programs === PYTHON_TOOLS && /pip3? install.* (-r|--group|-e|["']?\.)/.test(installers)) return [];
  const started = commands.flatMap(({ text, obstacle }) => (!obstacle && programs.exec(text)?.[0]) || []);
  return [...new Set(started)].filter((name) => !new RegExp(`\\b(${name}|mise|asdf)\\b`).test(installers));
}

/** Adds the usual toolchain where CI gets it from a container's image, or in a way that was not understood. */
function withUsualTools(picked: PickedJob, fallback: JobSteps[]): PickedJob {
  const { job, tools, commands } = picked;
  const own = actionsOf(tools).map(actionName);
  const namesNone = (job.container || !job.id) && own.length === 0;
  const missing = [...missingPrograms(picked, NODE_TOOLS), ...missingPrograms(picked, PYTHON_TOOLS)];
  // On CI, rustup installs what rust-toolchain.toml names when it is first used. In the sandbox it cannot.
  const lacksRust = !tools.some((step) => /rust|mise/.test(textOf(step)));
  const lacking = commands.filter(
    ({ text, language }) =>
      namesNone || missing.some((name) => text.startsWith(name)) || (language === 'rust' && lacksRust),
  );
  const added = fallback
    .filter((each) => each.job !== job)
    .filter((each) =>
      each.commands.some(({ language }) => language && lacking.some((command) => command.language === language)),
    )
    .flatMap((each) => each.tools.map((step) => ({ origin: originOf(each.job), ...step })))
    .filter((step) => !('uses' in step && own.includes(actionName(step))));
  return { ...picked, tools: own.length > 0 ? [...tools, ...added] : [...added, ...tools] };
}

function withPythonTools(picked: PickedJob): PickedJob {
  const actions = actionsOf(picked.tools);
  const [named] = picked.checks.flatMap(({ text }) => uvPythonOf(text) ?? []);
  const version = named ?? actions.find(({ uses }) => uses.includes('setup-uv'))?.with['python-version'] ?? '';
  // uv would download this Python from GitHub, which a check cannot reach.
  const python =
    /^3\.\d+$/.test(version) &&
    !actions.some(({ uses }) => uses.includes('setup-python')) &&
    asToolchain({ uses: 'actions/setup-python@v7', with: { 'python-version': version, 'allow-prereleases': 'true' } });
  const installs = missingPrograms(picked, PYTHON_TOOLS).map((name) => ({
    name: `Install ${name}`,
    run: `pipx install ${name}`,
  }));
  return { ...picked, tools: [...(python ? [python] : []), ...picked.tools, ...installs] };
}

/** A conventional job with the toolchain of the job in CI that is nearest to it. */
export function withCiToolchain(usual: JobSteps, jobs: JobSteps[]): JobSteps {
  const installers = [
    ...actionsOf(usual.tools).map(actionName),
    ...usual.commands.flatMap(({ language }) => (language && INSTALLERS[language]) || []),
  ];
  const fromCi = (name: string): (ActionStep & ToolStep)[] =>
    byRank(jobs)
      .map((each) =>
        actionsOf(each.tools)
          .filter((step) => actionName(step) === name)
          .map((step) => ({ ...step, origin: originOf(each.job) })),
      )
      .find((steps) => steps.length > 0) ?? [];
  const own = [...new Set(installers)].flatMap(fromCi);
  const others = usual.tools.filter((step) => !('uses' in step && own.map(actionName).includes(actionName(step))));
  return { ...usual, tools: [...own, ...others] };
}

export const withTools = (picked: PickedJob, fallback: JobSteps[]): PickedJob =>
  withPythonTools(withUsualTools(picked, fallback));

function rustOf({ tools }: JobSteps): { step: ToolStep; channel: string } | undefined {
  const chosenBy = (each: ToolStep): string | undefined =>
    /rustup (?:default|override set) (\S+)/.exec(textOf(each))?.[1];
  const script = tools.findLast(chosenBy);
  if (script) return { step: script, channel: chosenBy(script) as string };
  const step = actionsOf(tools).findLast(isRustToolchain);
  const channel = step && (step.with.toolchain ?? step.uses.replace(/.*@/, '').replace(/^clippy$/, 'nightly'));
  return step && channel && RUST_CHANNEL.test(channel) ? { step, channel } : undefined;
}

/**
 * Each Rust release lints and formats differently. So a job on another release than the first Rust job's gets that one
 * installed too, and its commands name it.
 */
export function withOwnRust(picked: PickedJob, all: PickedJob[]): PickedJob {
  const first = all.find(({ commands }) => commands.some(({ language }) => language === 'rust'));
  const own = rustOf(picked);
  if (!own || !first || first === picked || own.channel === (rustOf(first)?.channel ?? 'stable')) return picked;
  const install = {
    name: `Install Rust ${own.channel}`,
    run: `rustup toolchain install ${own.channel} --profile minimal --component clippy,rustfmt`,
  };
  const commands = picked.commands.map(
    (command): Command => ({ ...command, env: { ...command.env, RUSTUP_TOOLCHAIN: own.channel } }),
  );
  return {
    ...picked,
    tools: picked.tools.map((step) => (step === own.step ? install : step)),
    commands,
    checks: commands.filter((_command, index) => picked.checks.includes(picked.commands[index] as Command)),
  };
}
