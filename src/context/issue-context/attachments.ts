import { Readable } from 'node:stream';
import { type BriefingImage, IMAGE_LIMITS, parseImage } from '../../agent/images.js';
import type { IssueContext } from '../../agent/issue-context.js';
import { Stop } from '../../core/stop.js';
import type { Source } from '../../forge/attachments.js';
import type { Forge } from '../../forge/forge.js';
import { cutEnd, cutMiddle } from '../../text/cut.js';
import { decodeText } from '../../text/decode.js';
import type { LinkedUrl } from '../../text/issue/references.js';
import { visibleCode } from '../../text/issue/visible.js';
import { digestLog } from '../../text/log-digest.js';

const MAX_DOWNLOADS = 20;
const MAX_FILES = 5;
const MAX_TEXT = 20_000;
const TOTAL_TIMEOUT_MS = 60_000;

/** A URL, and the issue or comment that it was found in. */
export type AttachmentLink = LinkedUrl & { source: Source };
type Attachments = Pick<IssueContext, 'files' | 'images' | 'leftOut'>;

/** The URL without its query, which may hold a signature. */
const displayUrl = ({ origin, pathname }: URL): string => cutEnd(origin + pathname, 200);

/** Adds the image, or returns why it is left out. */
function addPicture({ images }: Attachments, picture: BriefingImage): string | undefined {
  const bytes = [...images, picture].reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (images.length >= IMAGE_LIMITS.count || bytes > IMAGE_LIMITS.totalBytes) return 'is one image too many';
  images.push(picture);
  return undefined;
}

/** Adds the text file, or returns why it is left out. */
async function addText({ files }: Attachments, bytes: Buffer, about: string): Promise<string | undefined> {
  const decoded = decodeText(bytes);
  if (decoded.includes('\0') || decoded.startsWith('%PDF-')) return 'is neither text nor an image';
  if (decoded.trim() === '') return 'is empty';
  if (files.length >= MAX_FILES) return 'is one file too many';
  const visible = visibleCode(decoded);
  // The failures in a long log may be anywhere in it, so cutting out the middle could lose them.
  const isLongLog = visible.length > MAX_TEXT && /log[^/]*$/i.test(about);
  const text = isLongLog ? (await digestLog(Readable.from([visible]), MAX_TEXT)).digest : cutMiddle(visible, MAX_TEXT);
  files.push({ about: isLongLog ? `${about}, cut to the lines about failures` : about, text });
  return undefined;
}

/** Downloads the images and text files that the forge itself hosts. A failure is noted, and never stops a plan. */
export async function downloadAttachments(
  { attachments, wording }: Forge,
  addresses: AttachmentLink[],
  runSignal: AbortSignal,
): Promise<Attachments> {
  const found: Attachments = { files: [], images: [], leftOut: [] };
  const timeout = AbortSignal.timeout(TOTAL_TIMEOUT_MS);
  const signal = AbortSignal.any([runSignal, timeout]);
  const seen = new Set<string>();
  let downloads = 0;

  /** Returns why the attachment is left out, if it is. */
  async function download({ url, source }: AttachmentLink): Promise<string | undefined> {
    if (!attachments?.isHosted(url)) return `is not an attachment on ${wording.forge}`;
    if (++downloads > MAX_DOWNLOADS || timeout.aborted) return 'is one attachment too many';
    const bytes = await attachments.download({ url, source, maxBytes: IMAGE_LIMITS.bytes, signal }).catch((error) => {
      if (error instanceof Stop) return { why: 'could not be fetched' };
      throw error;
    });
    runSignal.throwIfAborted();
    if ('why' in bytes) return bytes.why;
    const picture = parseImage(bytes, `The image at ${displayUrl(url)}:`);
    if (!picture) return addText(found, bytes, displayUrl(url));
    return 'why' in picture ? picture.why : addPicture(found, picture);
  }

  for (const address of addresses) {
    const name = displayUrl(address.url);
    if (seen.has(name) || !(address.embedded || attachments?.isHosted(address.url))) continue;
    seen.add(name);
    const why = await download(address);
    if (why) found.leftOut.push(`${name} ${why}`);
  }
  return found;
}
