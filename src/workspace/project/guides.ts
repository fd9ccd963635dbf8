import { posix } from 'node:path';
import { cutMiddle } from '../../text/cut.js';
import type { Repository } from '../git/repository.js';

const GUIDE = /^(?:\.github\/|docs\/)?(?:(?:AGENTS|CLAUDE)\.md|CONTRIBUTING(?:\.(?:md|rst|txt))?)$/i;
const NESTED_GUIDE = /\/(?:AGENTS|CLAUDE|CONTRIBUTING)\.md$/i;
const PULL_TEMPLATE = /^(?:\.github\/|docs\/)?pull_request_template(?:\.md|\.txt)?$/i;
const MAX_GUIDE = 40_000;
/** The limit for all nested guides together. */
const MAX_NESTED = 120_000;
const MAX_LISTED = 300;

/**
 * A repository's layout and contributor guides. They are read from a commit, so that a change cannot rewrite its own
 * rules.
 */
export interface Guides {
  layout: string;
  /** A guide with a `folder` applies only to the files under it. */
  conventions: { path: string; text: string; folder?: string }[];
}

/** Reads the top-level guides, then those of every folder that contains a `changed` file, outermost first. */
export async function readGuides(repository: Repository, commit: string, changed: string[] = []): Promise<Guides> {
  const files = await repository.listFiles(commit);
  const conventions: Guides['conventions'] = [];
  const nested = files
    .filter((file) => NESTED_GUIDE.test(file) && !GUIDE.test(file))
    .filter((file) => changed.some((path) => path.startsWith(`${posix.dirname(file)}/`)))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  for (const path of [...files.filter((file) => GUIDE.test(file)), ...nested]) {
    const folder = GUIDE.test(path) ? undefined : posix.dirname(path);
    const maxLength = folder ? Math.min(MAX_GUIDE, Math.ceil(MAX_NESTED / nested.length)) : MAX_GUIDE;
    const fullText = (await repository.git.readText(commit, path))?.trimEnd() ?? '';
    const text = cutMiddle(fullText, maxLength);
    const isDuplicate = conventions.some((known) => known.text === text && known.folder === folder);
    // Skip a guide that is a symlink to another, or that holds only another's name.
    if (/\s/.test(fullText.trim()) && !isDuplicate) conventions.push({ path, text, ...(folder && { folder }) });
  }
  return { layout: describeLayout(files), conventions };
}

/**
 * The file's folder at that depth, or the file itself if it is less deep. It avoids `split`, which would allocate far
 * more.
 */
function entryFor(file: string, depth: number): string {
  let end = 0;
  for (let level = 0; level < depth; level++) {
    end = file.indexOf('/', end) + 1;
    if (end === 0) return file;
  }
  return file.slice(0, end);
}

/** Lists every file if there are few. Otherwise lists folders with their file counts, as deep as fits. */
export function describeLayout(files: string[]): string {
  for (let depth = files.length > MAX_LISTED ? 4 : Number.POSITIVE_INFINITY; ; depth--) {
    const sizes = new Map<string, number>();
    for (const file of files) {
      const entry = entryFor(file, depth);
      sizes.set(entry, (sizes.get(entry) ?? 0) + 1);
      if (sizes.size > MAX_LISTED && depth > 1) break;
    }
    if (sizes.size > MAX_LISTED && depth > 1) continue;
    const lines = [...sizes].map(([entry, size]) => (entry.endsWith('/') ? `${entry} (${size} files)` : entry));
    const more = lines.length > MAX_LISTED ? [`… and ${lines.length - MAX_LISTED} more`] : [];
    return [...lines.slice(0, MAX_LISTED), ...more].join('\n');
  }
}

/**
 * Reads the repository's pull request template. A folder of several templates is ignored, since none is the default.
 */
export async function readPullTemplate(repository: Repository, commit: string): Promise<string | undefined> {
  const found = await repository.listFiles(commit, (file) => PULL_TEMPLATE.test(file));
  const path =
    found.find((file) => file.startsWith('.github/')) ?? found.find((file) => !file.includes('/')) ?? found[0];
  return path && (await repository.git.readText(commit, path))?.replace(/\n$/, '');
}
