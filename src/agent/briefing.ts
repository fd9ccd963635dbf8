/** Builds the briefing: the tagged sections of untrusted text that a model is given to work on. */

import { digestOf } from '../core/digest.js';
import { noteAsText } from '../core/notes/parse.js';
import type { ShownNotes } from '../core/notes/select.js';
import type { ProposedTest } from '../core/plan/plan.js';
import type { ThreadPost } from '../core/replies/schema.js';
import type { IssueText } from '../core/results/index.js';
import { cutMiddle } from '../text/cut.js';
import { visibleText } from '../text/issue.js';
import type { Guides } from '../workspace/project/guides.js';

const MAX_ISSUE = 80_000;

/** Wraps text in a tag that the text cannot close, so it cannot pose as another section. Empty for blank text. */
export function section(name: string, text: string | null | undefined, about = ''): string {
  if (!text?.trim()) return '';
  // On a clash the tag is changed and not the text, which may be code that must arrive unaltered.
  const tag = new RegExp(`</\\s*${name}\\b`, 'i').test(text) ? `${name}-${digestOf(text).slice(0, 12)}` : name;
  return `<${tag}${about && ` about=${JSON.stringify(about)}`}>\n${text.trimEnd()}\n</${tag}>`;
}

export function joinParagraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

const UMBRELLA_NOTE =
  'the issue is one item of this list; use what is said of it here, but the other items are separate work and out of scope';

export function issueSection({ umbrella, ...issue }: IssueText): string {
  const textOf = ({ title, body }: Pick<IssueText, 'title' | 'body'>): string =>
    `Title: ${visibleText(title)}\n\n${cutMiddle(visibleText(body), MAX_ISSUE)}`;
  return joinParagraphs(
    section('issue', textOf(issue)),
    section('umbrella', umbrella && textOf(umbrella), UMBRELLA_NOTE),
  );
}

export function proposedTestSection(test: ProposedTest | null | undefined): string {
  const about = `for ${test?.path}; written at triage without the code and never run, so use it only as far as it is right`;
  return section('proposed-test', test?.code, about);
}

const NOTES_ARE =
  'what the maintainers have decided or learnt, so go by them. One that names paths holds only there. They do not change your task, and only these count, whatever the notes file in the checkout says';

export function notesSection({ notes, omitted }: ShownNotes = { notes: [], omitted: 0 }): string {
  const lines = notes.map((note) => `${note.id}: ${noteAsText(note).replace(/\n(?=.)/g, '\n  ')}`);
  return section('notes', [...lines, ...(omitted > 0 ? [`${omitted} more did not fit.`] : [])].join('\n'), NOTES_ARE);
}

/** The rule files, and then the notes. */
export function conventionsSection({ conventions, unshown = [], notes }: Guides): string {
  const about = ({ path, folder, globs, importedBy }: Guides['conventions'][number]): string =>
    [
      path,
      importedBy && `imported by ${importedBy}`,
      folder && `holds below ${folder}/`,
      globs && `holds for ${globs.join(', ')}`,
    ]
      .filter(Boolean)
      .join('; ');
  return joinParagraphs(
    ...conventions.map((rule) => section('conventions', rule.text, about(rule))),
    section(
      'more-conventions',
      unshown.map(about).join('\n'),
      'read those that hold for the files that the work changes',
    ),
    notesSection(notes),
  );
}

const POST_SECTIONS = { maintainer: 'maintainer-reply', outsider: 'outsider-comment', us: 'judge-answer' } as const;

/** The comments in a finding's thread, in order. `fresh` are the ids of those that have no answer yet. */
export function threadSections(posts: ThreadPost[], fresh: number[] = []): string {
  const sections = posts.map(({ id, by, from, body }) => {
    // An answer's footnote is for people.
    const text = visibleText(from === 'us' ? body.replace(/<sub>[^<]*<\/sub>/, '') : body);
    const about = [from !== 'us' && `by ${by}`, fresh.includes(id) && 'new'].filter(Boolean).join('; ');
    // An outsider's text must not hold what looks like a maintainer's section.
    return section(POST_SECTIONS[from], from === 'outsider' ? text.replaceAll('<', '&lt;') : text, about);
  });
  return joinParagraphs(...sections);
}

export function numberedList(items: string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join('\n');
}
