import { ImageRejectedError } from '../../agent/failures.js';
import type { IssueContext } from '../../agent/issue-context.js';
import { Stop } from '../../core/stop.js';
import { type Thread, threadOf } from '../../core/thread.js';
import type { Source } from '../../forge/attachments.js';
import type { Comment } from '../../forge/threads.js';
import { referencesIn } from '../../text/issue/references.js';
import { visibleText } from '../../text/issue.js';
import type { Services } from '../context.js';
import { downloadAttachments } from './attachments.js';
import { discussionOf } from './discussion.js';
import { readLinkedIssues } from './linked-issues.js';

const MAX_LISTED = 30;

type Dependencies = Pick<Services, 'forge' | 'progress' | 'signal'>;

/** Gathers an issue's comments, linked issues and attachments. Links in the issue come before those in comments. */
export async function gatherIssueContext(
  services: Dependencies,
  issue: Thread & { body: string },
  comments: Comment[],
): Promise<IssueContext> {
  const { forge, progress, signal } = services;
  const discussion = discussionOf(comments);
  const texts: { text: string; source: Source }[] = [
    { text: visibleText(issue.body), source: { thread: threadOf(issue) } },
    ...discussion.comments.map(({ comment: { thread, id }, visible }) => ({
      text: visible,
      source: { thread, comment: id },
    })),
  ];
  const found = texts.map(({ text, source }) => ({ source, ...referencesIn(text, forge.syntax) }));
  const references = forge.tracker ? found.flatMap(({ issues }) => issues) : [];
  const addresses = found.flatMap(({ addresses, source }) => addresses.map((address) => ({ ...address, source })));
  const linked = await readLinkedIssues(forge, issue, references);
  const attached = await downloadAttachments(forge, addresses, signal);

  const leftOut = [attached.leftOut, linked.leftOut].flatMap((lines) =>
    lines.length > MAX_LISTED ? [...lines.slice(0, MAX_LISTED), `${lines.length - MAX_LISTED} more like these`] : lines,
  );
  for (const line of leftOut) progress.note(`left out: ${line}`);
  return { discussion: discussion.text, ...linked, ...attached, leftOut };
}

/** The sets of images to try after a refusal: all but one, and then fewer and fewer. Those in comments go first. */
function smallerSets<T>(images: T[]): T[][] {
  const lastFirst = [...images.keys()].reverse();
  return [...lastFirst.map((at) => images.toSpliced(at, 1)), ...lastFirst.slice(1).map((at) => images.slice(0, at))];
}

/**
 * Calls `ask`, and calls it again with fewer images while the model API refuses one. Anybody can attach a damaged
 * image. Only the API can detect it, and it does not say which it is. A refused request costs nothing.
 */
export async function retryWithoutImages<T>(
  { progress }: Pick<Dependencies, 'progress'>,
  material: IssueContext,
  ask: (material: IssueContext) => Promise<T>,
): Promise<T> {
  const untried = smallerSets(material.images);
  for (let images = material.images; ; ) {
    const lines = material.images
      .filter((image) => !images.includes(image))
      .map(({ caption }) => `${caption} left out, since the model API refused it or another image`);
    try {
      const result = await ask({ ...material, images, leftOut: [...lines, ...material.leftOut] });
      for (const line of lines) progress.warn(line);
      return result;
    } catch (error) {
      const isImageRefused = error instanceof Stop && error.code === 'image-refused';
      if (!isImageRefused || images.length === 0) throw error;
      // A server that crashes on an image is retried for minutes, which is too slow to repeat for each set.
      images = (error instanceof ImageRejectedError && untried.shift()) || [];
    }
  }
}
