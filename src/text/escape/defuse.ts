/** Makes text inert that a forge, the runner or a bot would act on: mentions, closing keywords, commands and markers. */

/** Inserted into a word, this is invisible to readers, but stops GitHub and other tools from matching the word. */
export const ZERO_WIDTH_SPACE = '\u200b';

/** Email addresses and versions (`me@example.com`, `react@18.2`) are not mentions. */
const MENTION = /(?<![a-z0-9])@(?![\s\u200b])|@(?![\s\u200b]|[a-z0-9]{1,63}\.[a-z0-9])/gi;

const ISSUE_REFERENCE = [
  String.raw`(?<=#)\d`,
  String.raw`g[hl]-\d`,
  String.raw`(?<=\[)(?:issue|work_item):[\w./-]{0,200}\d`,
  String.raw`[a-z0-9][\w.\\/-]{0,200}#\d`,
  String.raw`[a-z0-9]\S{0,300}/(?:issues(?:/incident)?|work_items|pull)/\d`,
].join('|');
/** What GitLab allows before a reference: the word "issue", and a list of URLs and other trackers' keys. */
const listItem = (url: string): string =>
  String.raw`(?:(?:issues?|https?://${url}|[a-z]\w{1,100}-\d+)[ ,]+(?![ ,])(?:and +(?! ))?)`;
const URL_CHARACTER = String.raw`[^\s>,]`;
const ITEM = listItem(`${URL_CHARACTER}{1,300}`);
/**
 * A list can hold more closing words, so reading it to its end after each would take quadratic time. A long list or URL
 * therefore counts as leading to a reference.
 */
const LEADS_TO_REFERENCE = [
  `(?:${ITEM}{1,4}[^a-z0-9]*)?(?:${ISSUE_REFERENCE})`,
  `${ITEM}{5}`,
  `${ITEM}{0,4}https?://${URL_CHARACTER}{301}`,
].join('|');
/**
 * The words of both forges, since a commit may reach either. Any punctuation may lie between the word and the
 * reference, because Markdown can make it vanish.
 */
const CLOSING_WORD = new RegExp(
  `(?<![a-z0-9])(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)(?![a-z0-9/-])(?=[^a-z0-9]*(?:${LEADS_TO_REFERENCE}))`,
  'gi',
);

const OPENING_REFERENCE = new RegExp(
  `^[^a-z0-9]*(?:${listItem(`${URL_CHARACTER}+`)}+[^a-z0-9]*)?(?:${ISSUE_REFERENCE})`,
  'i',
);

/** Commands for other bots: `/approve`, `/lgtm`, `/merge squash`. */
const SLASH_COMMAND = /^([^\S\n]*\/)(?=[a-z][\w-]*(?:\s|$))/gimu;

const SKIP_DIRECTIVE = /\[(\s*(?:(?:skip|no)[\s_-]+[a-z-]{2,20}|[a-z-]{2,20}[\s_-]+skip)\s*)\]/gi;
const TRAILER = /^([ \t]*(?:skip|request|co-authored|signed-off|on-behalf))-(?=(?:checks|by|of)[ \t]*:)/gim;

/** In a commit's subject, these turn a GitLab merge request into a draft. */
const DRAFT_PREFIX = /^(\s*)(?:(draft):|\[(draft)\]|\((draft)\))\s?/i;
const AUTOSQUASH = /(fixup|squash)!+(?=\s)/gi;

const RUNNER_COMMANDS =
  'add-\\w+|set-\\w+|save-state|stop-commands|remove-matcher|error|warning|notice|debug|group|endgroup|echo';
const COMMAND_AT_LINE_START = /^((?:[^\S\n]|\p{DI})*):\p{DI}*(?=:)/gmu;
const COMMAND_IN_LINE = new RegExp(`(?<![\\w>]):(?=:(?:${RUNNER_COMMANDS})(?:::| ))`, 'gi');
const LEGACY_COMMAND = /#\p{DI}*#\p{DI}*(?=(?:vso)?\[)/gu;

export function defuseMentions(text: string): string {
  return text.replace(MENTION, `@${ZERO_WIDTH_SPACE}`);
}

/** Breaks the keyword and leaves the reference whole, so that it still links to the issue. */
export function defuseClosingWords(text: string): string {
  return text.replace(CLOSING_WORD, (word) => word.slice(0, 1) + ZERO_WIDTH_SPACE + word.slice(1));
}

/**
 * Breaks an issue reference at the start of the text. What precedes the text may end in a closing keyword, as `fix: `
 * before `#12` does.
 */
export function defuseOpeningReference(text: string): string {
  return text.replace(
    OPENING_REFERENCE,
    (reference) => reference.slice(0, -1) + ZERO_WIDTH_SPACE + reference.slice(-1),
  );
}

export function defuseSlashCommands(text: string): string {
  return text.replace(SLASH_COMMAND, `$1${ZERO_WIDTH_SPACE}`);
}

/** Defuses the same directives to CI and trailers as `defuseCommitDirectives`, but invisibly. */
export function breakCommitDirectives(text: string): string {
  return text.replace(SKIP_DIRECTIVE, `[${ZERO_WIDTH_SPACE}$1]`).replace(TRAILER, `$1${ZERO_WIDTH_SPACE}-`);
}

/** Defuses our own markers and commands, which we look for in the raw text, including code. */
export function defuseMarkers(text: string): string {
  return text
    .replaceAll('<!--', `<${ZERO_WIDTH_SPACE}!--`)
    .replace(/^([^\S\n]*\/)(?=fix-issue)/gim, `$1${ZERO_WIDTH_SPACE}`);
}

/** Visibly defuses a commit message's directives to CI and to GitLab, and trailers that speak for another person. */
export function defuseCommitDirectives(text: string): string {
  return text
    .replace(SKIP_DIRECTIVE, '($1)')
    .replace(DRAFT_PREFIX, '$1$2$3$4 ')
    .replace(AUTOSQUASH, '$1')
    .replace(/\*\*\*NO_(?=CI\*\*\*)/g, '***NO ')
    .replace(TRAILER, '$1 ');
}

/**
 * Defuses the runner's `::command::` lines with a visible space, since its string comparison may ignore zero-width
 * characters.
 */
export function defuseWorkflowCommands(text: string): string {
  return text.replace(COMMAND_AT_LINE_START, '$1: ').replace(COMMAND_IN_LINE, ': ').replace(LEGACY_COMMAND, '## ');
}
