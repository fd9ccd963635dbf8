import { posix } from 'node:path';
import { cutMiddle } from '../text/cut.js';
import type { Repository } from './repository.js';

const GUIDE = /^(?:\.github\/|docs\/)?(?:(?:AGENTS|CLAUDE)\.md|CONTRIBUTING(?:\.(?:md|rst|txt))?)$/i;
const NESTED_GUIDE = /\/(?:AGENTS|CLAUDE|CONTRIBUTING)\.md$/i;
const PULL_TEMPLATE = /^(?:\.github\/|docs\/)?pull_request_template(?:\.md|\.txt)?$/i;
const MAX_GUIDE = 40_000;
/** For all the nested ones together. */
const MAX_NESTED = 120_000;
const MAX_LISTED = 300;

/** What a repository says of itself, read from a commit so that a change cannot rewrite its own rules. */
export interface Guides {
  layout: string;
  /** One with a `folder` holds only below it. */
  conventions: { path: string; text: string; folder?: string }[];
}

/** With the conventions of every folder above a `changed` file, outermost first. */
export async function readGuides(repository: Repository, commit: string, changed: string[] = []): Promise<Guides> {
  const files = await repository.files(commit);
  const conventions: Guides['conventions'] = [];
  const nested = files
    .filter((file) => NESTED_GUIDE.test(file) && !GUIDE.test(file))
    .filter((file) => changed.some((path) => path.startsWith(`${posix.dirname(file)}/`)))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  for (const path of [...files.filter((file) => GUIDE.test(file)), ...nested]) {
    const folder = GUIDE.test(path) ? undefined : posix.dirname(path);
    const room = folder ? Math.min(MAX_GUIDE, Math.ceil(MAX_NESTED / nested.length)) : MAX_GUIDE;
    const whole = (await repository.git.readText(commit, path))?.trimEnd() ?? '';
    const text = cutMiddle(whole, room);
    const isKnown = conventions.some((known) => known.text === text && known.folder === folder);
    // One is often a link to the other, or holds only the other's name.
    if (/\s/.test(whole.trim()) && !isKnown) conventions.push({ path, text, ...(folder && { folder }) });
  }
  return { layout: layoutOf(files), conventions };
}

/** The folder at that depth, or the file itself if it lies higher. Splitting every path would make far more garbage. */
function entryFor(file: string, depth: number): string {
  let end = 0;
  for (let level = 0; level < depth; level++) {
    end = file.indexOf('/', end) + 1;
    if (end === 0) return file;
  }
  return file.slice(0, end);
}

/** Every file if there are few, else folders with their sizes, as deep as fits. */
export function layoutOf(files: string[]): string {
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

/** The repository's one pull request template. A folder of named templates offers no single one to follow. */
export async function readPullTemplate(repository: Repository, commit: string): Promise<string | undefined> {
  const found = (await repository.files(commit)).filter((file) => PULL_TEMPLATE.test(file));
  const path =
    found.find((file) => file.startsWith('.github/')) ?? found.find((file) => !file.includes('/')) ?? found[0];
  return path && (await repository.git.readText(commit, path))?.replace(/\n$/, '');
}
