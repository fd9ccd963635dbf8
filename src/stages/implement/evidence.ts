// The pictures that the implementer leaves for the maintainer, such as screenshots from before and after its fix.

import { constants } from 'node:fs';
import { lstat, mkdir, open, readdir, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { parseImage } from '../../agent/images.js';
import type { Services } from '../../context/context.js';
import { EVIDENCE, type Picture } from '../../core/checks/pictures.js';
import { redact } from '../../text/redact.js';

interface Found {
  file: string;
  extension: string;
  bytes: Buffer;
}

/** Reads a picture, or returns why it is not taken. Commands wrote the folder, so nothing in it is trusted. */
async function readPicture(folder: string, file: string): Promise<Found | string> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const handle = await open(join(folder, file), flags).catch(() => undefined);
  try {
    const stats = await handle?.stat();
    if (!handle || !stats?.isFile()) return 'is not a regular file';
    if (stats.size > EVIDENCE.megabytes * 1_000_000) return `is larger than ${EVIDENCE.megabytes} MB`;
    const bytes = await handle.readFile();
    const image = parseImage(bytes, file);
    if (!image) return 'is not a PNG, JPEG, GIF or WebP image';
    if ('why' in image) return image.why;
    const asText = `${file}\n${bytes.toString('latin1')}`;
    return redact(asText) === asText ? { file, extension: image.type.replace('image/', ''), bytes } : 'holds a secret';
  } finally {
    await handle?.close();
  }
}

/** A folder in the sandbox's `$TMPDIR`. It is outside the checkout, so nothing in it can be committed. */
export class EvidenceFolder {
  readonly #folder: string;
  #pictures: Found[] = [];
  #refusals: string[] = [];
  #hasObjected = false;

  constructor(scratch: string) {
    this.#folder = join(scratch, EVIDENCE.folder);
  }

  async create(): Promise<void> {
    await mkdir(this.#folder).catch(() => undefined);
  }

  /**
   * Takes the pictures as they stand, and then checks the submission. The checks empty `$TMPDIR`, so if the work goes
   * on, the pictures are put back. The implementer hears once of files that are not taken.
   */
  async aroundCheck(check: () => Promise<string | undefined>): Promise<string | undefined> {
    await this.#collect();
    if (this.#refusals.length > 0 && !this.#hasObjected) {
      this.#hasObjected = true;
      return `${this.#refusals.join('\n')}\nThose would be left out. Replace them if they matter, and submit again.`;
    }
    const objection = await check();
    if (objection) await this.#putBack();
    return objection;
  }

  /** Stores the pictures of the accepted submission. A failure here does not fail the work. */
  async store({ store, workspace, progress }: Services): Promise<Picture[]> {
    for (const refusal of this.#refusals) progress.note(`left out: ${refusal}`);
    const stored: Picture[] = [];
    for (const [index, { file, extension, bytes }] of this.#pictures.entries()) {
      const stem = parse(file)
        .name.replace(/[^\p{L}\p{N}_-]+/gu, '-')
        .slice(0, 40)
        .toWellFormed();
      const name = `${stem}.${extension}`;
      const copy = join(workspace.folder, `evidence-${index}`);
      try {
        await writeFile(copy, bytes);
        stored.push({ name, stored: await store.put(`evidence-${name}`, copy) });
      } catch (error) {
        progress.warn(`The picture ${name} could not be stored. ${(error as Error).message}`);
      }
    }
    return stored;
  }

  async #isFolder(): Promise<boolean> {
    return (await lstat(this.#folder).catch(() => undefined))?.isDirectory() === true;
  }

  async #collect(): Promise<void> {
    [this.#pictures, this.#refusals] = [[], []];
    const files = (await this.#isFolder()) ? await readdir(this.#folder).catch(() => []) : [];
    for (const file of files.sort().slice(0, 4 * EVIDENCE.count)) {
      const isFull = this.#pictures.length >= EVIDENCE.count;
      const found = isFull ? `is beyond the first ${EVIDENCE.count} pictures` : await readPicture(this.#folder, file);
      if (typeof found === 'string') this.#refusals.push(`$TMPDIR/${EVIDENCE.folder}/${file} ${found}.`);
      else this.#pictures.push(found);
    }
  }

  async #putBack(): Promise<void> {
    await this.create();
    if (!(await this.#isFolder())) return;
    // `wx` neither replaces a file nor follows a link that the checks left there.
    for (const { file, bytes } of this.#pictures)
      await writeFile(join(this.#folder, file), bytes, { flag: 'wx' }).catch(() => undefined);
  }
}
