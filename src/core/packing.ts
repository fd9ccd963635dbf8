import { gunzipSync, gzipSync } from 'node:zlib';

const MAX_UNPACKED_BYTES = 32 * 1024 * 1024;

/** Encodes JSON as gzipped base64, which is inert in Markdown and cannot match the runner's secret masker. */
export function pack(json: string): string {
  return gzipSync(json).toString('base64');
}

/** The reverse of `pack`. Undefined when the input is damaged. */
export function unpack(packed: string): string | undefined {
  try {
    return gunzipSync(Buffer.from(packed, 'base64'), { maxOutputLength: MAX_UNPACKED_BYTES }).toString('utf8');
  } catch {
    return undefined;
  }
}

/** Like `JSON.parse`, but gives undefined for missing or invalid text. */
export function parseJson(json: string | undefined): unknown {
  try {
    return json === undefined ? undefined : JSON.parse(json);
  } catch {
    return undefined;
  }
}
