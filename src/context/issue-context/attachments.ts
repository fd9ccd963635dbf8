import { Readable } from 'node:stream';
import type { Material } from '../../agent/material.js';
import { PICTURE_LIMITS, type Picture, pictureIn } from '../../agent/pictures.js';
import { Stop } from '../../core/stop.js';
import type { Forge } from '../../forge/forge.js';
import type { Source } from '../../forge/links.js';
import { cutEnd, cutMiddle } from '../../text/cut.js';
import { decodeText } from '../../text/decode.js';
import type { Address } from '../../text/issue/references.js';
import { visibleCode } from '../../text/issue/visible.js';
import { digestLog } from '../../text/log-digest.js';

const MAX_DOWNLOADS = 20;
const MAX_FILES = 5;
const MAX_TEXT = 20_000;
const TIME_FOR_ALL_MS = 60_000;

export type Attached = Address & { source: Source };
type Found = Pick<Material, 'files' | 'pictures' | 'leftOut'>;

/** Without its query, which may hold a signature. */
const nameOf = ({ origin, pathname }: URL): string => cutEnd(origin + pathname, 200);

function addPicture({ pictures }: Found, picture: Picture): string | undefined {
  const bytes = [...pictures, picture].reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (pictures.length >= PICTURE_LIMITS.count || bytes > PICTURE_LIMITS.totalBytes) return 'is one image too many';
  pictures.push(picture);
  return undefined;
}

async function addText({ files }: Found, bytes: Buffer, about: string): Promise<string | undefined> {
  const whole = decodeText(bytes);
  if (whole.includes('\0') || whole.startsWith('%PDF-')) return 'is neither text nor an image';
  if (whole.trim() === '') return 'is empty';
  if (files.length >= MAX_FILES) return 'is one file too many';
  const visible = visibleCode(whole);
  // What matters in a long log may be anywhere in it.
  const isLongLog = visible.length > MAX_TEXT && /log[^/]*$/i.test(about);
  const text = isLongLog ? (await digestLog(Readable.from([visible]), MAX_TEXT)).digest : cutMiddle(visible, MAX_TEXT);
  files.push({ about: isLongLog ? `${about}, cut to the lines about failures` : about, text });
  return undefined;
}

/** The images and text files that the forge itself holds. Nothing that goes wrong here stops a plan. */
export async function attachments(forge: Forge, addresses: Attached[], cancelled: AbortSignal): Promise<Found> {
  const found: Found = { files: [], pictures: [], leftOut: [] };
  const clock = AbortSignal.timeout(TIME_FOR_ALL_MS);
  const signal = AbortSignal.any([cancelled, clock]);
  const seen = new Set<string>();
  let downloads = 0;

  async function take({ url, source }: Attached): Promise<string | undefined> {
    if (!forge.isAttachment(url)) return 'is not an attachment on GitHub';
    if (++downloads > MAX_DOWNLOADS || clock.aborted) return 'is one attachment too many';
    const bytes = await forge.attachment({ url, source, maxBytes: PICTURE_LIMITS.bytes, signal }).catch((error) => {
      if (error instanceof Stop) return { why: 'could not be fetched' };
      throw error;
    });
    cancelled.throwIfAborted();
    if ('why' in bytes) return bytes.why;
    const picture = pictureIn(bytes, `The image at ${nameOf(url)}:`);
    if (!picture) return addText(found, bytes, nameOf(url));
    return 'why' in picture ? picture.why : addPicture(found, picture);
  }

  for (const address of addresses) {
    const name = nameOf(address.url);
    if (seen.has(name) || !(address.embedded || forge.isAttachment(address.url))) continue;
    seen.add(name);
    const why = await take(address);
    if (why) found.leftOut.push(`${name} ${why}`);
  }
  return found;
}
