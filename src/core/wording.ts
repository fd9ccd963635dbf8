// Text that tells a person to give a command is kept as data, because each front end gives commands in its own way.

import { z } from 'zod';
import type { Verb } from './ledger/command-table.js';
import type { Thread } from './thread.js';

/** A command that a text suggests. Without a verb it is the plain command that starts work. */
export const SuggestedCommand = z.object({
  verb: z.custom<Verb>((verb) => typeof verb === 'string').optional(),
  budget: z.number().optional(),
  base: z.string().optional(),
  item: z.string().optional(),
  /** The command says that the issue is not a vulnerability. */
  cleared: z.boolean().optional(),
  /** The free text after the verb and its options. */
  words: z.string().optional(),
});
export type SuggestedCommand = z.infer<typeof SuggestedCommand>;

/** The stored form of each part. The functions below that make them say how each one reads. */
export const PhrasePart = z.union([
  z.string(),
  z.object({ give: SuggestedCommand }),
  z.object({ name: SuggestedCommand }),
  z.object({ resume: SuggestedCommand }),
  z.object({ term: z.enum(['pull-request', 'config-file', 'lens-folder']) }),
]);
export type PhrasePart = z.infer<typeof PhrasePart>;

/** Plain text, or text with parts that depend on the front end. Join with `phrase`, and show with `toText`. */
export type Phrase = string | PhrasePart[];

/** How one front end words the parts of a phrase. */
export interface Wording {
  /** The command as it is typed, in a code span. */
  name(command: SuggestedCommand): string;
  /** What a person does to give it, beginning with a verb in lower case. */
  instruction(command: SuggestedCommand): string;
  /** The forge's word for it, in lower case. */
  pullRequest: string;
  /** The forge's name. */
  forge: string;
  /** The folder in which the forge keeps a repository's settings, such as `.github`. */
  folder: string;
  /** What its CI consists of. This chooses the advice for CI that has not run. */
  ci: 'workflows' | 'pipelines';
  /** A comment, or the end of CI, starts fix-issue. Otherwise nothing happens until somebody runs it. */
  startsByItself: boolean;
  /** The same wording for text about one thread, where a command has to name its thread. */
  about?: ((thread: Thread) => Wording) | undefined;
}

export function commentFor({ verb, budget, base, item, cleared, words }: SuggestedCommand): string {
  const options = Object.entries({ budget, base, item }).map(
    ([key, value]) => value !== undefined && `${key}=${value}`,
  );
  return `\`${['/fix-issue', verb, ...options, cleared && 'not a vulnerability', words].filter(Boolean).join(' ')}\``;
}

/** How commands are worded on GitHub. A stop's stored `mend` sentence uses this too. */
export const GITHUB_WORDING: Wording = {
  name: commentFor,
  instruction: (command) => `comment ${commentFor(command)}`,
  pullRequest: 'pull request',
  forge: 'GitHub',
  folder: '.github',
  ci: 'workflows',
  startsByItself: true,
};

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** "Issue 7" or "Pull request 7", to open a sentence. */
export const threadName = ({ kind, number }: Thread, { pullRequest }: Wording): string =>
  `${kind === 'pull' ? capitalised(pullRequest) : 'Issue'} ${number}`;

export const isPhrase = (value: unknown): value is Phrase => typeof value === 'string' || Array.isArray(value);

/** Joins phrases into one, as `Array.join` does with strings. Empty ones are left out. */
export function joinPhrases(phrases: (Phrase | false | undefined)[], separator = ' '): Phrase {
  const given = phrases.filter((one): one is Phrase => Boolean(one));
  const parts: PhrasePart[] = [];
  for (const part of given.flatMap((one, index) => (index > 0 && separator ? [separator, one].flat() : one))) {
    const last = parts.at(-1);
    if (typeof last === 'string' && typeof part === 'string') parts[parts.length - 1] = last + part;
    else parts.push(part);
  }
  return parts.every((part) => typeof part === 'string') ? parts.join('') : parts;
}

/** A template tag that builds a phrase. An ordinary template would turn its commands into "[object Object]". */
export function phrase(texts: TemplateStringsArray, ...values: Phrase[]): Phrase {
  return joinPhrases(
    texts.flatMap((text, index) => [text, values[index]]),
    '',
  );
}

type Options = Omit<SuggestedCommand, 'verb'>;

/** "comment `/fix-issue plan`" on GitHub, and "run again with `--plan`" at a terminal. */
export const giveCommand = (verb?: Verb, options?: Options): Phrase => [
  { give: { ...(verb && { verb }), ...options } },
];

/** "`/fix-issue plan`" on GitHub, and "`--plan`" at a terminal. */
export const commandName = (verb?: Verb, options?: Options): Phrase => [
  { name: { ...(verb && { verb }), ...options } },
];

/** The instruction to start work: "comment `/fix-issue`" on GitHub. */
export const START = giveCommand();
export const CONTINUE = giveCommand('continue');
export const PULL_REQUEST: Phrase = [{ term: 'pull-request' }];
export const CONFIG_FILE: Phrase = [{ term: 'config-file' }];
export const LENSES: Phrase = [{ term: 'lens-folder' }];

/** A sentence of two steps: "Install it, then comment `/fix-issue continue`." */
export function thenResume(step: Phrase, command: SuggestedCommand = { verb: 'continue' }): Phrase {
  return [step, { resume: command }, '.'].flat();
}

/** Drops the second step of `thenResume`, for where there is no work to resume. */
export function withoutResuming(text: Phrase): Phrase {
  return typeof text === 'string' ? text : text.filter((part) => typeof part === 'string' || !('resume' in part));
}

/** Applies `change` to each piece of plain text, for example to shorten it. */
export function mapText(text: Phrase, change: (piece: string) => string): Phrase {
  return typeof text === 'string' ? change(text) : text.map((part) => (typeof part === 'string' ? change(part) : part));
}

/** Renders a phrase for one front end. It escapes nothing. */
export function toText(text: Phrase, wording: Wording): string {
  const terms = {
    'pull-request': wording.pullRequest,
    'config-file': `${wording.folder}/fix-issue.yml`,
    'lens-folder': `${wording.folder}/fix-issue/lenses`,
  };
  return [text].flat().reduce<string>((before, part) => {
    if (typeof part === 'string') return before + part;
    if ('term' in part) return before + terms[part.term];
    if ('name' in part) return before + wording.name(part.name);
    if ('resume' in part) return `${before}, then ${wording.instruction(part.resume)}`;
    const instruction = wording.instruction(part.give);
    const opensSentence = before === '' || before.endsWith('. ');
    return before + (opensSentence ? capitalised(instruction) : instruction);
  }, '');
}
