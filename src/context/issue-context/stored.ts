// Passes an issue's comments, attachments and images from the planner to the implementer. They are stored rather than
// read again, so that nothing a stranger adds after the plan was made reaches a model that can run commands.

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { parseImage } from '../../agent/images.js';
import type { IssueContext } from '../../agent/issue-context.js';
import { parseJson } from '../../core/packing.js';
import type { Stored } from '../../core/store.js';
import { cutMiddle } from '../../text/cut.js';
import { redactDeep } from '../../text/redact.js';
import type { Services } from '../context.js';

/** Less than the planner gets, since the implementer pays for it on many more turns. */
const MAX_DISCUSSION = 30_000;

const StoredContext = z.object({
  discussion: z.string(),
  files: z.array(z.object({ about: z.string(), text: z.string() })),
  images: z.array(z.object({ caption: z.string(), base64: z.string() })),
});

/** Undefined if the issue has nothing besides its own text. A failed upload must not cost the plan. */
export async function storeIssueContext(
  { store, workspace, progress }: Services,
  { discussion, files, images }: IssueContext,
): Promise<Stored | undefined> {
  if (!discussion && files.length + images.length === 0) return undefined;
  const stored: z.infer<typeof StoredContext> = {
    ...redactDeep({ discussion: cutMiddle(discussion, MAX_DISCUSSION), files }),
    images: images.map(({ caption, bytes }) => ({ caption, base64: bytes.toString('base64') })),
  };
  const file = join(workspace.folder, 'issue-context.json');
  await writeFile(file, JSON.stringify(stored));
  return store.put('issue-context.json', file).catch((error: Error) => {
    progress.warn(`The implementer will not get the issue's comments and attachments. ${error.message}`);
    return undefined;
  });
}

export async function loadIssueContext(
  { store, progress }: Services,
  stored: Stored | undefined,
): Promise<IssueContext> {
  const file = stored && (await store.get(stored));
  const found = file ? StoredContext.safeParse(parseJson(await readFile(file, 'utf8'))).data : undefined;
  if (stored && !found)
    progress.note("the issue's comments and attachments, as the planner saw them, are no longer stored");
  const images = (found?.images ?? []).flatMap(({ caption, base64 }) => {
    const image = parseImage(Buffer.from(base64, 'base64'), caption);
    return image && 'bytes' in image ? image : [];
  });
  return { discussion: found?.discussion ?? '', files: found?.files ?? [], images, issues: [], leftOut: [] };
}
