/** Helpers for building our own Markdown. Their arguments must be escaped already. */

import { pullThread } from '../core/thread.js';
import { type Phrase, PULL_REQUEST, phrase } from '../core/wording.js';
import type { Conventions } from '../forge/conventions.js';
import { summaryText } from '../text/escape.js';
import { formatReference } from '../text/issue/references.js';

type Part = string | false | null | undefined;

export function blocks(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: Part[]): string {
  return items.flatMap((item) => (item ? [`- ${item}`] : [])).join('\n');
}

export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function folded(summary: string, body: string): string {
  return `<details>\n<summary>${summaryText(summary)}</summary>\n\n${body}\n\n</details>`;
}

function linkTarget(url: string | null | undefined): string | undefined {
  if (!url || !/^https?:\/\//.test(url)) return undefined;
  return url.replace(/[\s()<>\\|]/g, (character) => `%${Buffer.from(character).toString('hex')}`);
}

/** A link, or just the label if there is no web URL, as in a local run. */
export function link(label: string, url: string | null | undefined): string {
  const target = linkTarget(url);
  return target ? `[${label}](${target})` : label;
}

/** "the pull request", linked if it has a web URL. */
export function pullLink(url: string | undefined): Phrase {
  const target = linkTarget(url);
  return target ? phrase`[the ${PULL_REQUEST}](${target})` : phrase`the ${PULL_REQUEST}`;
}

/** "pull request #7", in the forge's own words and syntax. */
export function pullMention(number: number, { wording, syntax }: Conventions): string {
  return `${wording.pullRequest} ${formatReference(syntax, pullThread(number))}`;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function shortSha(commit: string): string {
  return `\`${commit.slice(0, 7)}\``;
}
