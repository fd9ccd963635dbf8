import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Conversation } from '../agent/events.js';
import type { StopRecord } from '../core/stop.js';
import { transcriptText } from '../render/transcript.js';
import { redactSuspectedSecrets } from '../text/secret-scan.js';
import type { Services } from './context.js';

/** Stores what a stage's models did, and returns its location. A failure here does not fail the stage. */
export async function storeTranscript(
  { store, workspace, progress, signal, mode }: Services,
  stage: { name: string; conversations: Conversation[]; stop: StopRecord | undefined },
): Promise<string | undefined> {
  // A cancelled job has only seconds left, and its outputs come first.
  if (stage.conversations.length === 0 || (signal.aborted && mode.kind !== 'terminal')) return undefined;
  try {
    const name = `transcript-${stage.name}.md`;
    const file = join(workspace.folder, name);
    await writeFile(file, await transcriptText(stage, redactSuspectedSecrets));
    const location = store.locate(await store.put(name, file));
    progress.note(`transcript: ${location}`);
    return location;
  } catch (error) {
    progress.warn(`The transcript could not be stored. ${(error as Error).message}`);
    return undefined;
  }
}
