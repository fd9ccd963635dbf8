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
  /^(sudo )?apt-get (update|install)( (-y|-qq?|--yes|--no-install-recommends|[a-z\d][a-z\d+.-]*))*$/,
  /^npm install --global (npm|pnpm|yarn|@yarnpkg\/cli-dist)@(latest|\d[\d.]*)$/,
  /^npx --yes playwright@(latest|\d[\d.]*) install( (--with-deps|--only-shell|chromium|firefox|webkit))*$/,
  /^rustup (show|(toolchain install|component add|target add)( (--)?\w[\w.,-]*)*)$/,
];
const ACTION = /^(\w[\w./-]*)@([\w./-]+)$/;
const NO_TOOL = /checkout|cache|artifact|github-script/i;
const VERSION = /^([<>=~^]*v?\d+(\.[\dx*]+)*|3\.x|stable|nightly|latest|lts\/\*|temurin|ruby|none|true|false)$/;
const BLANK = /\$\{\{.*?\}\}|\$\{\w+\}|\$\w+/;

/** A script's commands. A pipeline counts as one, so that its parts cannot be joined in a new way. */
const commandsIn = (script: string): string[] =>
  script
    .replace(/\\\r?\n/g, '')
    .replace(/(?<!\|)\|\s*\n/g, '| ')
    .split(/\n|&&/)
    .map(collapseWhitespace)
    .filter(Boolean);

const withoutSudo = (command: string): string => command.replace(/^sudo /, '');

/** Whether `text` is `template`, with each of its expressions and variables kept or replaced by one of `values`. */
function fills(text: string, template: string, values: string[]): boolean {
  const blank = BLANK.exec(template);
  if (!blank) return text === template;
  if (!text.startsWith(template.slice(0, blank.index))) return false;
  const [rest, after] = [text.slice(blank.index), template.slice(blank.index + blank[0].length)];
  return [blank[0], ...values].some(
    (value) => rest.startsWith(value) && fills(rest.slice(value.length), after, values),
  );
}

export class AllowedTools {
  readonly #commands: string[];
  /** What may stand for an expression: CI's values that cannot start another command. */
  readonly #plainValues: string[];
  readonly #values: Set<string>;
  readonly #words: Set<string>;

  /** `draft` are the steps that the rules proposed. */
  constructor(
    private readonly files: ProjectFiles,
    ci: CiFiles,
    draft: ToolStep[],
  ) {
    const drafted = draft.flatMap((step) => ('uses' in step ? [step.uses, ...Object.values(step.with)] : step.run));
    const values = [...ci.values, ...drafted];
    this.#commands = [...new Set([...values, ...ci.scripts].map(withoutComments).flatMap(commandsIn).map(withoutSudo))];
    this.#plainValues = values.filter((value) => /^[\w.@:/+=, -]+$/.test(value));
    this.#values = new Set(values);
    this.#words = new Set(values.flatMap((value) => value.split(/[\s,]+/)));
  }

  problemWith({ uses, with: inputs = {}, name = '', run }: Tool): string | undefined {
    if (![name, run ?? '', ...Object.values(inputs)].every(isKnown)) return 'Write the value of each expression.';
    if (uses && !run) return this.#problemWithAction(uses, inputs);
    if (uses || !run || Object.keys(inputs).length > 0) return 'Give either `uses` and `with`, or `run`.';
    const own = commandsIn(run).find(
      (command) => !USUAL_INSTALLS.some((usual) => usual.test(command)) && !this.#isInCi(withoutSudo(command)),
    );
    return own && `\`${own}\` is not a command of CI. Copy CI's exactly, or do this in \`setup\`.`;
  }

  #problemWithAction(uses: string, inputs: Record<string, string>): string | undefined {
    const [, action = '', ref = ''] = ACTION.exec(uses) ?? [];
    if (!action) return 'Name an action of another repository. For a local one, give the steps that it has.';
    if (NO_TOOL.test(action)) return `${action} installs no tool.`;
    const isUsual = Object.hasOwn(KNOWN_COMMITS, action) && /^v\d/.test(ref);
    if (!isUsual && !this.#isInCi(uses)) return `CI does not use ${uses}.`;
    const isAllowed = (word: string): boolean =>
      VERSION.test(word) || (/^[\w.@:/+*-]+$/.test(word) && (this.#words.has(word) || this.files.has(word)));
    const [input] =
      Object.entries(inputs).find(
        ([, value]) => !this.#values.has(value.trim()) && !value.match(/[^\s,]+/g)?.every(isAllowed),
      ) ?? [];
    return input && `CI has no such value for \`${input}\`.`;
  }

  /** A command of CI that starts with an expression could stand for any command, so it is only taken as it is. */
  #isInCi(text: string): boolean {
    return this.#commands.some((command) => fills(text, command, command.startsWith('$') ? [] : this.#plainValues));
  }
}
