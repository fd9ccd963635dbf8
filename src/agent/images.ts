import { imageDimensionsFromData } from 'image-dimensions';

export interface BriefingImage {
  /** Tells the model which of the briefing's images this is. */
  caption: string;
  type: `image/${'png' | 'jpeg' | 'gif' | 'webp'}`;
  bytes: Buffer;
}

/**
 * The API accepts 10 MB of base64 and 8000 pixels a side. Its limits tighten above 20 images, and a request may have 32
 * MB.
 */
export const IMAGE_LIMITS = { bytes: 7_500_000, side: 8000, count: 10, totalBytes: 15_000_000 };

/**
 * Identifies an image by its bytes, since names and content types can be wrong. Returns `why` for an image that the
 * model cannot take, and undefined for anything that is not an image.
 */
export function parseImage(bytes: Buffer, caption: string): BriefingImage | { why: string } | undefined {
  const found = imageDimensionsFromData(bytes);
  if (!found) return undefined;
  const { type, width, height } = found;
  if (type !== 'png' && type !== 'jpeg' && type !== 'gif' && type !== 'webp')
    return { why: `is in ${type.toUpperCase()} format, which the model cannot see` };
  if (Math.min(width, height) < 1 || Math.max(width, height) > IMAGE_LIMITS.side)
    return { why: `is ${width} by ${height} pixels, and the model takes 1 to ${IMAGE_LIMITS.side} a side` };
  return { caption, type: `image/${type}`, bytes };
}
