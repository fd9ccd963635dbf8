import { joinParagraphs, section } from './briefing.js';
import type { BriefingImage } from './images.js';

interface Excerpt {
  about: string;
  text: string;
}

/** An issue's comments, linked issues, attachments and images. Hidden text is removed, and the rest is cut to size. */
export interface IssueContext {
  discussion: string;
  issues: (Excerpt & { isPull?: boolean })[];
  files: Excerpt[];
  images: BriefingImage[];
  /** One line for each linked item that is not included, with the reason. */
  leftOut: string[];
}

export function issueContextSections({ discussion, issues, files, leftOut }: IssueContext): string {
  return joinParagraphs(
    section('discussion', discussion),
    ...issues.map(({ about, text }) => section('linked-issue', text, about)),
    ...files.map(({ about, text }) => section('attachment', text, about)),
    section(
      'left-out',
      leftOut.map((line) => `- ${line}`).join('\n'),
      'linked, but you cannot see it; if the work could depend on it, name that as a risk',
    ),
  );
}
