import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Conversation } from '../agent/events.js';
import type { StopRecord } from '../core/stop.js';
import { transcriptText } from '../render/transcript.js';
import { withoutLookalikes } from '../text/secret-scan.js';
import type { Services } from './context.js';

/** Keeps what a stage's models did, and says where. Its failure is not the stage's. */
export async function keepTranscript(
  { store, workspace, progress, signal, mode }: Services,
  stage: { name: string; conversations: Conversation[]; stop: StopRecord | undefined },
): Promise<string | undefined> {
  // A cancelled job has only seconds left, and its outputs come first.
  if (stage.conversations.length === 0 || (signal.aborted && mode.kind !== 'terminal')) return undefined;
  try {
    const name = `transcript-${stage.name}.md`;
    const file = join(workspace.folder, name);
    await writeFile(file, await transcriptText(stage, withoutLookalikes));
    const place = store.locate(await store.put(name, file));
    progress.note(`transcript: ${place}`);
    return place;
  } catch (error) {
    progress.warn(`The transcript could not be kept. ${(error as Error).message}`);
    return undefined;
  }
}
