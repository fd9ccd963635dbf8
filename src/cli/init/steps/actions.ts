// What the actions in a job amount to: a toolchain to keep, or a command to run.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { type ActionStep, type CiStep, isKnown, UNKNOWN, type Variables } from '../ci/job.js';
import { cacheInputs } from './caches.js';

/** Each is the commit of that release's tag. */
export const KNOWN_COMMITS: Record<string, [commit: string, release: string]> = {
  'actions/setup-node': ['820762786026740c76f36085b0efc47a31fe5020', 'v7.0.0'],
  'actions/setup-python': ['5fda3b95a4ea91299a34e894583c3862153e4b97', 'v7.0.0'],
  'actions/setup-go': ['b7ad1dad31e06c5925ef5d2fc7ad053ef454303e', 'v7.0.0'],
  'actions/setup-java': ['b6effb05e454b25005698d916606bdc6ffcbf961', 'v5.7.0'],
  'astral-sh/setup-uv': ['20cfd1bf945f4377ade1205e4dbc17946fc9a30d', 'v10.0.1'],
  'oven-sh/setup-bun': ['0c5077e51419868618aeaa5fe8019c62421857d6', 'v2.2.0'],
  'ruby/setup-ruby': ['0dafeac902942906541bc140009cdbf32665b601', 'v1.315.0'],
};

/** For an input whose value CI computes. */
const USUAL_INPUTS: Variables = {
  toolchain: 'stable',
  'java-version': '21',
  distribution: 'temurin',
  'ruby-version': 'ruby',
  'go-version': 'stable',
  'node-version': 'lts/*',
  'python-version': '3.x',
};
/** Actions that do nothing for the checks. */
const FOR_CI_ONLY =
  /checkout|cache|artifact|cov|report|result|harden|matcher|annotat|gradle|github-script|sonar|comment|disk-space|telemetry|changed-files|filter/i;
/** Actions that run their command on another machine, or measure it. */
const RUNS_ELSEWHERE = /vm|bsd|docker|container|arch|cross-platform|emulator|ssh|codspeed/i;
/** Inputs that cache, sign in, or install the project's packages outside the sandbox. */
const DROPPED_INPUT =
  /cache|token|^(registry-url|scope|always-auth|run_install|environments|locked|frozen|(update|activate)-environment|pip-install|server-.*|gpg-.*)$/;
/** Actions that install a tool or start a database. */
const TOOLCHAIN =
  /setup|toolchain|install|mise-action|flutter-action|get-cmake|ruff-action|apt-pkgs|postgres|mysql|mariadb|redis|mongo|rabbitmq|memcached/i;
const NO_TOOLCHAIN =
  /cache(?!d|-apt)|develocity|testlens|codspeed|datadog|sonar|msbuild|msvc|^docker\/|buildx|qemu|xvfb|tmate|msys2|xcode|ssh|gcloud|composer-install|npm-install|matcher/i;

export const actionName = ({ uses }: ActionStep): string => uses.replace(/@.*/, '');

export const isRustToolchain = ({ uses }: ActionStep): boolean => /rust-toolchain@|^actions-rs\/toolchain@/.test(uses);

/** The step for the setup action, if this action installs a tool. */
export function asToolchain(step: ActionStep, steps: CiStep[] = []): ActionStep | undefined {
  const name = actionName(step);
  const index = steps.indexOf(step);
  const earlier = steps.slice(0, index);
  // An action that is named after a program which a later step starts is there to install it.
  const laterSteps = steps.slice(index + 1);
  const isInstaller =
    Object.keys(step.with).every((input) => /version|token/.test(input)) &&
    !/lint|check|cargo|composer|docker|fmt/.test(name) &&
    laterSteps.some(
      (later) =>
        'run' in later &&
        name
          .split(/[/_-]/)
          .slice(1)
          .includes(/^[a-z]{4,}(?= )/.exec(later.run)?.[0] ?? '?'),
    );
  if (!(TOOLCHAIN.test(name) || isInstaller) || NO_TOOLCHAIN.test(name) || !/^\w[\w./-]*@[\w./-]+$/.test(step.uses))
    return undefined;
  // Without a version, this one only caches.
  if (/setup-gradle/.test(name) && !step.with['gradle-version']) return undefined;
  return withSafeInputs(step, earlier);
}

/** The step without the inputs that sign in, save a cache, or work on the project outside the sandbox. */
export function withSafeInputs(step: ActionStep, earlier: CiStep[]): ActionStep {
  const name = actionName(step);
  const inputs = Object.entries(step.with)
    .map(([input, value]): [string, string] => [input, isKnown(value) ? value : (USUAL_INPUTS[input] ?? value)])
    .filter(
      ([input, value]) => value !== '' && isKnown(value) && !value.includes('$RUNNER_') && !DROPPED_INPUT.test(input),
    )
    .map(([input, value]) => [input, value.replace('$GITHUB_WORKSPACE', '.')]);
  const onlyInstall = name.endsWith('ruff-action') && { args: '--version' };
  return {
    uses: step.uses,
    with: { ...Object.fromEntries(inputs), ...cacheInputs(name, step.with, earlier), ...onlyInstall },
  };
}

function golangciLint(files: ProjectFiles, { version = 'latest', args = '' }: Variables): string {
  const settings = files.read(files.find('.golangci.yml', '.golangci.yaml') ?? '.golangci.toml') ?? '';
  const isFirst = version.startsWith('v1') || (!version.startsWith('v2') && !/^version\b/m.test(settings));
  const release = version && isKnown(version) ? version : 'latest';
  return `go install github.com/golangci/golangci-lint${isFirst ? '' : '/v2'}/cmd/golangci-lint@${release}\ngolangci-lint run ${args}`;
}

function cmake({
  'source-dir': source = '.',
  'build-dir': build = `${source}/build`,
  options = '',
  args = '',
}: Variables): string {
  const settings = options.split(/\s+/).flatMap((option) => (option ? `-D${option}` : []));
  return `cmake -S ${source} -B ${build} ${settings.join(' ')} ${args.replaceAll('\n', ' ')}\ncmake --build ${build}`;
}

/** The command that an action runs, for those that are really a check or an install. */
function commandOf(files: ProjectFiles, step: ActionStep): string | false | undefined {
  const given = step.with;
  switch (actionName(step).toLowerCase()) {
    case 'ramsey/composer-install':
      return `composer install --no-interaction ${given['composer-options'] ?? ''}`;
    case 'ruby/setup-ruby':
    case 'ruby/setup-ruby-pkgs':
      return given['bundler-cache'] === 'true' && 'bundle install';
    case 'pnpm/action-setup':
      return !/^(false|null|)$/.test(given.run_install ?? '') && 'pnpm install';
    case 'golangci/golangci-lint-action':
      // With this input, problems that are already there would fail our check and not CI's.
      return given['only-new-issues'] !== 'true' && golangciLint(files, given);
    case 'astral-sh/ruff-action':
    case 'chartboost/ruff-action':
      return `ruff ${given.args ?? 'check'} ${given.src ?? ''}`;
    case 'psf/black':
      return `pipx install black\nblack ${given.options ?? '--check --diff'} ${given.src ?? '.'}`;
    case 'pre-commit/action':
    case 'j178/prek-action':
      return 'pre-commit run';
    case 'hoverkraft-tech/compose-action':
      return `docker compose ${given['compose-file']?.trim().replace(/^(.+)\s*/gm, '-f $1 ') ?? ''}up -d ${given.services?.replaceAll('\n', ' ') ?? ''}`;
    case 'threeal/cmake-action':
      return cmake(given);
    case 'actions-rs/cargo':
      return `cargo ${given.command} ${given.args ?? ''}`;
    case 'actions-rust-lang/rustfmt':
      return 'cargo fmt --all --check';
    case 'dominikh/staticcheck-action':
      return `go install honnef.co/go/tools/cmd/staticcheck@${given.version ?? 'latest'}\nstaticcheck ./...`;
    case 'burrunan/gradle-cache-action':
    case 'gradle/gradle-build-action':
    case 'gradle/actions/setup-gradle':
      return given.arguments && `./gradlew ${given.arguments.replaceAll('\n', ' ')}`;
    case 'coactions/setup-xvfb':
    case 'gabrielbb/xvfb-action':
      return given.run?.replace(/^(?=\S)/gm, 'xvfb-run --auto-servernum ');
    default:
      if (/clippy/.test(actionName(step)))
        return `cargo clippy ${given.args ?? given.clippy_flags ?? ''}`.replaceAll('\n', ' ');
      // Most actions that take a command only wrap it, to retry it or to annotate its output.
      return RUNS_ELSEWHERE.test(step.uses) ? undefined : (given.run ?? (/retry/i.test(step.uses) && given.command));
  }
}

/** The actions that may do something for the checks, such as start a database, and that are not carried over. */
export function unknownActions(files: ProjectFiles, steps: CiStep[]): string[] {
  return steps.flatMap((step) =>
    'uses' in step &&
    (isKnown(step.with.repository || UNKNOWN) || !FOR_CI_ONLY.test(step.uses)) &&
    !asToolchain(step, steps) &&
    !commandOf(files, step)
      ? actionName(step)
      : [],
  );
}

/** The steps, with each action that runs a command followed by that command. */
export function withActionCommands(files: ProjectFiles, steps: CiStep[]): CiStep[] {
  return steps.flatMap((step) => {
    const run = 'uses' in step && commandOf(files, step);
    if (!run || !('uses' in step)) return [step];
    return [step, { run, cwd: step.with['working-directory'], env: step.env ?? {}, mayFail: step.mayFail ?? false }];
  });
}
