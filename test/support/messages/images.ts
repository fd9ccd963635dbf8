import { inflateSync } from 'node:zlib';
import { imageDimensionsFromData } from 'image-dimensions';
import type { ModelRules } from './models.js';
import { type Block, type MessagesRequest, turnsOf } from './request.js';

type Image = Extract<Block, { type: 'image' }>;

export function imagesIn(block: Block): Image[] {
  if (block.type === 'tool_result') return (block.content ?? []).flatMap(imagesIn);
  return block.type === 'image' ? [block] : [];
}

const bytesOf = ({ source }: Image) => Buffer.from(source.type === 'base64' ? source.data : '', 'base64');
const imagesOf = (request: MessagesRequest) => turnsOf(request).flatMap(({ content }) => content.flatMap(imagesIn));

/** One token for each patch of 28 pixels a side. A larger image is scaled down. */
export function imageTokens(image: Image): number {
  const { width = 0, height = 0 } = imageDimensionsFromData(bytesOf(image)) ?? {};
  return Math.min(Math.ceil(width / 28) * Math.ceil(height / 28), 4784);
}

export function* imageProblems(request: MessagesRequest, model: ModelRules): Generator<string> {
  const images = imagesOf(request);
  const most = model.contextTokens > 200_000 ? 600 : 100;
  const side = images.length > 20 ? 2000 : 8000;
  if (images.length > most) yield `A request may hold at most ${most} images.`;
  for (const image of images) {
    const { source } = image;
    if (source.type !== 'base64') {
      yield 'The test double cannot fetch an image.';
      continue;
    }
    const bytes = bytesOf(image);
    const found = imageDimensionsFromData(bytes);
    if (bytes.toString('base64') !== source.data) yield 'image.source.base64: invalid base64 data';
    else if (!found || `image/${found.type}` !== source.media_type) {
      yield `Image does not match the provided media type ${source.media_type}`;
    } else if (Math.max(found.width, found.height) > side) {
      yield `At least one of the image dimensions exceed max allowed size: ${side} pixels`;
    }
  }
}

/** The API decodes each image. Of the four formats, this can tell only for PNG whether it would succeed. */
export function hasDamagedImage(request: MessagesRequest): boolean {
  return imagesOf(request).some((image) => {
    const bytes = bytesOf(image);
    if (imageDimensionsFromData(bytes)?.type !== 'png') return false;
    try {
      const data: Buffer[] = [];
      for (let at = 8; at < bytes.length; at += bytes.readUInt32BE(at) + 12) {
        const isData = bytes.toString('latin1', at + 4, at + 8) === 'IDAT';
        if (isData) data.push(bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at)));
      }
      return inflateSync(Buffer.concat(data)).length === 0;
    } catch {
      return true;
    }
  });
}
