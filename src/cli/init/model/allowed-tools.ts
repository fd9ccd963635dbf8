// Limits what a model may put in the setup action. That runs outside the sandbox, and the model reads files that
// strangers may have written. So it can only choose among CI's own actions and commands, and a few usual installs.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { collapseWhitespace } from '../../../text/whitespace.js';
import { isKnown } from '../ci/job.js';
import { KNOWN_COMMITS } from '../steps/actions.js';
import type { ToolStep } from '../steps/sort-script.js';
import type { CiFiles } from './ci-files.js';
import { type Tool, withoutComments } from './schema.js';

const USUAL_INSTALLS = [
  /^(sudo )?apt-get (update|install)( (-y|-qq?|--yes|--no-install-recommends|[a-z\d][a-z\d+.-]*[a-z\d+]))*$/,
  /^npm install (-g|--global) (npm|pnpm|yarn|@yarnpkg\/cli-dist)@(latest|\d[\d.]*)$/,
  /^npx --yes playwright@(latest|\d[\d.]*) install( (--with-deps|--only-shell|chromium|firefox|webkit))*$/,
  /^rustup (show|(toolchain install|component add|target add)( -{0,2}\w[\w.,-]*)*)$/,
];
const ACTION = /^(\w[\w./-]*)@([\w./-]+)$/;
const NO_TOOL = /checkout|cache(?!d|-apt)|artifact|github-script/i;
const VERSION_INPUT = /^([\w-]+-version|version|toolchain|distribution)$/;
const VERSION = /^([<>=~^]*v?\d+(\.[\dx*]+)*|(old)?stable|nightly(-[\d-]+)?|latest|lts\/\*|temurin|ruby)$/;
/** Inputs whose items may be gathered from several jobs. */
const LIST_INPUT = /^(tools?|components|targets?|extensions|ini-values|packages)$/;
const RUST_COMPONENT = /^(clippy|rustfmt|rust-src)$/;
const HERE_DOCUMENT = /<<-? *['"]?(\w+).*\n(?:.*\n)*?\s*\1$/gm;

/** A script's commands. A pipeline or a here-document counts as one, so that its parts cannot be joined in a new way. */
const commandsIn = (script: string): string[] =>
  script
    .replace(/\r\n/g, '\n')
    .replace(HERE_DOCUMENT, (whole) => JSON.stringify(whole).replaceAll('&&', '& &'))
    .replace(/\\\n/g, '')
    .replace(/(?<=\||&&)\s*\n/g, ' ')
    .split('\n')
    .filter((line) => line.trim())
    .flatMap((line) => line.split('&&').map(collapseWhitespace));

const itemsIn = (list: string): string[] => list.match(/(\$\{\{.*?\}\}|[^\s,])+/g) ?? [];

export class AllowedTools {
  readonly #commands: string[];
  readonly #actions: CiFiles['actions'];

  /** `draft` are the steps that the rules proposed. */
  constructor(
    private readonly files: ProjectFiles,
    private readonly ci: CiFiles,
    draft: ToolStep[],
  ) {
    const scripts = [...ci.scripts, ...draft.flatMap((step) => ('run' in step ? step.run : []))];
    this.#commands = [...new Set(scripts.map(withoutComments).flatMap(commandsIn))];
    this.#actions = [...ci.actions, ...draft.filter((step) => 'uses' in step)];
  }

  problemWith({ uses, with: inputs = {}, name = '', run }: Tool): string | undefined {
    if (![name, run ?? '', ...Object.values(inputs)].every(isKnown)) return 'Write the value of each expression.';
    if (uses && !run) return this.#problemWithAction(uses, inputs);
    if (uses || !run || Object.keys(inputs).length > 0) return 'Give either `uses` and `with`, or `run`.';
    const own = commandsIn(run).find(
      (command) => !USUAL_INSTALLS.some((usual) => usual.test(command)) && !this.#isOneOf(command, this.#commands),
    );
    if (own === undefined) return undefined;
    return `\`${own}\` is not a command of CI. Copy CI's exactly, or do this in \`setup\`.`;
  }

  #problemWithAction(uses: string, inputs: Record<string, string>): string | undefined {
    const [, action = '', ref = ''] = ACTION.exec(uses) ?? [];
    if (!action) return 'Name an action of another repository. For a local one, give the steps that it has.';
    if (NO_TOOL.test(action)) return `${action} installs no tool.`;
    const steps = this.#actions.filter((step) => step.uses.startsWith(`${action}@`));
    const isUsual = Object.hasOwn(KNOWN_COMMITS, action) && /^v\d/.test(ref);
    if (!isUsual && !steps.some((step) => this.ci.fills(uses, step.uses))) return `CI does not use ${uses}.`;
    for (const [input, value] of Object.entries(inputs)) {
      const given = steps.flatMap((step) => step.with[input]?.trim() ?? []);
      const isAllowed = (item: string): boolean =>
        (VERSION_INPUT.test(input) && VERSION.test(item)) ||
        (input.endsWith('version-file') && this.files.read(item) !== undefined) ||
        (input === 'components' && RUST_COMPONENT.test(item)) ||
        (LIST_INPUT.test(input) && this.#isOneOf(item, given.flatMap((list) => this.ci.expand(list)).flatMap(itemsIn)));
      const own = this.#isOneOf(value.trim(), given) ? undefined : itemsIn(value).find((item) => !isAllowed(item));
      if (own) return `CI does not give \`${own}\` to this action as \`${input}\`.`;
    }
    return undefined;
  }

  #isOneOf(text: string, templates: string[]): boolean {
    return templates.some((template) => this.ci.fills(text, template));
  }
}
