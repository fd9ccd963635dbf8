import { digestOf } from '../core/digest.js';
import type { ProposedTest } from '../core/plan/plan.js';
import type { IssueText } from '../core/results/index.js';
import { cutMiddle } from '../text/cut.js';
import { visibleText } from '../text/issue.js';
import type { Guides } from '../workspace/guides.js';

const MAX_ISSUE = 80_000;

/** A tagged part of a briefing. Its text cannot close the tag, so it cannot pose as another part. Empty if it is. */
export function section(name: string, text: string | null | undefined, about = ''): string {
  if (!text?.trim()) return '';
  // The tag gives way, not the text, which may be code that has to arrive as it is.
  const tag = new RegExp(`</\\s*${name}\\b`, 'i').test(text) ? `${name}-${digestOf(text).slice(0, 12)}` : name;
  return `<${tag}${about && ` about=${JSON.stringify(about)}`}>\n${text.trimEnd()}\n</${tag}>`;
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

const AN_UMBRELLA =
  'the issue is one item of this list; use what is said of it here, but the other items are separate work and out of scope';

export function issueSection({ umbrella, ...issue }: IssueText): string {
  const textOf = ({ title, body }: Pick<IssueText, 'title' | 'body'>): string =>
    `Title: ${visibleText(title)}\n\n${cutMiddle(visibleText(body), MAX_ISSUE)}`;
  return joined(section('issue', textOf(issue)), section('umbrella', umbrella && textOf(umbrella), AN_UMBRELLA));
}

export function proposedTestSection(test: ProposedTest | null | undefined): string {
  const about = `for ${test?.path}; written at triage without the code and never run, so use it only as far as it is right`;
  return section('proposed-test', test?.code, about);
}

export function conventionsSection({ conventions }: Guides): string {
  return joined(
    ...conventions.map(({ path, text, folder }) =>
      section('conventions', text, folder ? `${path}; holds below ${folder}/` : path),
    ),
  );
}

export function numbered(items: string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join('\n');
}
