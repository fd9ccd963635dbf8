import type { PublishedPictures } from '../core/checks/pictures.js';
import { codeSpan, inline } from '../text/escape.js';
import { link, shortSha } from './markdown.js';

/** Links to the implementer's pictures. Those that a run at a terminal stored are listed only `withPaths`. */
export function picturesLine(pictures: PublishedPictures | undefined, { withPaths = false } = {}): string | undefined {
  const listed = (pictures?.files ?? []).flatMap(({ name, location }) => {
    if (/^https?:/.test(location)) return link(inline(name), location);
    return withPaths ? codeSpan(location) : [];
  });
  if (!pictures || listed.length === 0) return undefined;
  return `Pictures that the implementer left with ${shortSha(pictures.head)}: ${listed.join(', ')}`;
}
