import { stringify } from 'yaml';
import { joinParagraphs, section } from '../../../agent/briefing.js';
import type { Task } from '../../../agent/loop.js';
import { readingTools } from '../../../agent/tools/reading.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { describeLayout } from '../../../workspace/project/guides.js';
import { PUBLIC_REGISTRIES, SETUP_HOSTS } from '../../../workspace/sandbox/hosts.js';
import type { Tree } from '../../../workspace/tree/tree.js';
import type { CiJob } from '../ci/job.js';
import { KNOWN_COMMITS } from '../steps/actions.js';
import type { Tooling } from '../steps/index.js';
import type { CiFiles } from './ci-files.js';
import { Correction } from './schema.js';

const TASK = `You set a repository up for fix-issue. It has a model fix issues, and pushes a change only when the repository's checks
pass. Work out from the repository's CI what those checks are, and how to prepare a machine for them. A missing check lets
through a change that CI then rejects. A check that cannot run here blocks every change. You can read, but you cannot run
anything, so follow each command into the scripts, Makefile or task file behind it until you know what it needs and does.

Follow the jobs that run for an ordinary pull request. Of legs that do the same work, take one: Linux, the stable toolchain
that the project mostly uses, the default options. Legs that do different work count as jobs. Take the main tests of each
part of the project, and every linter, type checker and format check, with CI's own flags and variables. Take a build or a
quick check of generated files if nothing else would show its failure. Where CI runs a linter through an action, install
it in the setup, at CI's version if it names one, and call it. pre-commit.ci counts as CI, and shows by a \`ci\` key in
.pre-commit-config.yaml or by a badge. Where a job is in another repository, go by this one's manifests and linter settings.

Leave out what publishes, deploys, uploads or reports, may fail without failing CI, runs only with a label or on a schedule,
or is about the pull request itself, as a changelog rule is. Leave out what needs a secret, runs Docker itself, or reaches
hosts that are not open. If that is a part of a suite, deselect only those tests or files. Leave out other platforms, versions and
modes of the same tests, sanitizers, fuzzers, benchmarks, audits, slow analysers, examples, docs builds and tests of other
projects. Add no check that CI does not have. Run all of a suite that CI splits into shards, unless it would take over an
hour on one machine: then take its default or its quick part.

Stay as close to CI's commands as will work, since you cannot try your own. Call what is behind a wrapper only if the
wrapper cannot work here, or would skip work that it thinks is done. Leave a side check out rather than write a script for it.`;

const SANDBOX = `\`setup\` and \`checks\` are bash commands that run in a sandbox, in one checkout with its submodules, history and tags.
- The change under test is committed, so the tree is clean and \`git diff --exit-code\` works as in CI. What the setup or a
  check changes in tracked files is undone after it. So where CI runs a fixer and looks for a diff, keep both in one check,
  and pre-commit can run as it is. Otherwise use a formatter's checking form.
- Each command has a shell of its own. Variables, \`cd\`, an activated environment and background processes do not carry over,
  so repeat what a command needs in front of it. CI=true is set, but no other variable of the CI service is, and the base
  branch may be missing: check all files, not the changed ones.
- The machine's programs, libraries and test browsers are there, read-only. There is no root and no Docker. Only the checkout,
  $HOME, /tmp and the download caches can be written, and they are kept from the setup to the checks. Nothing that you install
  there is on the PATH, so call it by its path or extend the PATH. pip needs a virtual environment. Put such folders in $HOME
  if a linter would scan them in the checkout.
- Tests may serve on loopback. Beyond that there is only a proxy, and no DNS. The usual variables and package managers' settings
  point to it, and a program that ignores them has no network. Every command reaches ${PUBLIC_REGISTRIES.join(', ')}.
  Only the setup also reaches ${SETUP_HOSTS.join(', ')}. So download in the setup whatever
  comes from there on first use, such as Gradle's wrapper, Composer's packages, large Go modules and pre-commit's hooks.
  Turn off an install script's download that no check needs, such as Cypress's. List a further registry under \`hosts\`.
- The setup also runs on the change. Each command has 30 minutes, and may run again on top of itself. The fixing model edits the source after the setup
  and then runs the checks, so they must test the edited source. Install the project as editable, and make a check build
  what it runs, as in \`cmake --build build && ctest --test-dir build\`. A check may be run alone, without the ones before it.
- A check must end by itself and fail by its exit code. Give each program a check of its own where CI's commands allow it,
  with quick checks first, and last any build whose output would upset a linter. A check has 20 minutes unless you give a
  \`timeout\`. Give \`paths\` only to the checks of a separate part, and only if CI has such a filter.`;

const USUAL_ACTIONS = Object.entries(KNOWN_COMMITS).map(([name, [, release]]) => `${name}@${release}`);

const SETUP_ACTION = `\`tools\` run before all that on GitHub's ubuntu-latest runner, outside the sandbox, in a checkout of the default branch. They
install toolchains, package managers, system packages and browsers. They never install the project's own packages, or build
it. The checks share one version of each toolchain, so put together the components that several jobs ask for. You may only use:
- the actions that CI uses, with CI's values or a version for inputs, and ${USUAL_ACTIONS.join(', ')};
- whole lines of CI's commands or of the draft's, copied exactly, with the values of their expressions written in;
- \`sudo apt-get update\`, \`sudo apt-get install -y NAMES\`, \`rustup toolchain install\` or \`component add\`,
  \`npx --yes playwright@VERSION install --with-deps BROWSER\`, and \`npm install --global pnpm@VERSION\` (or npm, yarn, or
  @yarnpkg/cli-dist from Yarn 2 on), which takes the place of Corepack.
Variables that they export do not reach the sandbox, but the PATH does. Install any other tool in the setup.`;

const OWN_MACHINE = `This project is on GitLab, and the checks run on the maintainer's own machine, where they install the toolchains. So use no
actions. Under \`tools\`, give only CI's own commands that install system packages, copied exactly, to show what is needed.`;

const RESULT = `List under \`services\` the databases and other containers that the checks need, from CI or its Compose file. They are started
once, outside the sandbox, and the checks reach them on localhost. Write the variables that point to them in front of each
command that needs them. If one needs volumes or a command of its own, start it under \`tools\` as CI does, and list
\`localhost:PORT\` under \`hosts\`.

Hand in the whole proposal. Each line cites where it comes from, or what calls for it, and code checks the quote against that
file. Keep it as short as it can be, since a maintainer reads and keeps it.`;

/** The room for CI's files in the briefing. The model can read the others. */
const MAX_CI_TEXT = 120_000;

export interface CiBrief {
  ci: CiFiles;
  /** The last commit's. */
  files: ProjectFiles;
  /** CI's jobs, as the rules read them. */
  jobs: CiJob[];
  draft: Tooling;
  /** The hosts that the configuration gets in any case. */
  hosts: string[];
  /** The repository's files. */
  paths: string[];
  hasSetupAction: boolean;
}

function ciSections({ texts }: CiFiles): string {
  let room = MAX_CI_TEXT;
  const unshown: string[] = [];
  const shown = [...texts].map(([path, text]) => {
    if (text.length > room) return void unshown.push(path);
    room -= text.length;
    return section('ci', text, path);
  });
  return joinParagraphs(...shown, section('more-ci', unshown.join('\n'), 'these did not fit, so read them'));
}

function draftText({ tools, setup, checks }: Tooling): string {
  const draft = {
    tools: tools.map(({ origin: _, ...step }) => ('uses' in step ? { uses: step.uses, with: step.with } : step)),
    setup: setup.map(({ run }) => run),
    checks: Object.entries(checks).map(([name, { run, cwd, paths }]) => ({ name, run, cwd, paths })),
  };
  return stringify(draft, { lineWidth: 0, aliasDuplicateObjects: false });
}

export function correctionTask(brief: CiBrief, tree: Tree): Task<Correction> {
  return {
    role: 'planner',
    system: joinParagraphs(TASK, SANDBOX, brief.hasSetupAction ? SETUP_ACTION : OWN_MACHINE, RESULT),
    tools: readingTools(tree),
    result: Correction,
    briefing: joinParagraphs(
      ciSections(brief.ci),
      section('files', describeLayout(brief.paths)),
      section('open-hosts', brief.hosts.join('\n'), 'the configuration opens these in any case'),
      section('draft', draftText(brief.draft), 'by fixed rules, which often take a wrong line or miss a linter'),
    ),
    instruction:
      'Go through every job in CI, and decide for each whether to take it or leave it out. Check each line of the draft before you keep it. The budget allows about six turns, so read several files in each. Then submit.',
  };
}
