import { joined, section } from './briefing.js';
import type { Picture } from './pictures.js';

interface Excerpt {
  about: string;
  text: string;
}

/** An issue's comments, linked issues, attachments and images. Hidden text is removed, and the rest is cut to size. */
export interface Material {
  discussion: string;
  issues: Excerpt[];
  files: Excerpt[];
  pictures: Picture[];
  /** One line for each linked item that is not included, with the reason. */
  leftOut: string[];
}

export function materialSections({ discussion, issues, files, leftOut }: Material): string {
  return joined(
    section('discussion', discussion),
    ...issues.map(({ about, text }) => section('linked-issue', text, about)),
    ...files.map(({ about, text }) => section('attachment', text, about)),
    section(
      'left-out',
      leftOut.map((line) => `- ${line}`).join('\n'),
      'linked, but you cannot see it; if the plan could depend on it, say so under risks',
    ),
  );
}
