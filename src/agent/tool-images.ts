/** Keeps the images that tools return from making a request that the API refuses, which would end the work. */

import { Stop } from '../core/stop.js';
import { BRIEFING_CALL_ID, type ToolResult, type Turn } from './transcript.js';

/** Above 20 images the API takes only small ones, and a request may have 32 MB, with the images as base64. */
const PER_CONVERSATION = { count: 20, bytes: 20_000_000 };

const resultsIn = (turns: Turn[]): ToolResult[] => turns.flatMap((turn) => (turn.role === 'user' ? turn.results : []));

/** The result as it is, or a failure if the conversation has no room for its image. */
export function withinImageLimits(result: ToolResult, turns: Turn[]): ToolResult {
  if (!result.images) return result;
  const images = [...resultsIn(turns), result].flatMap(({ images = [] }) => images);
  const bytes = images.reduce((sum, image) => sum + image.bytes.length, 0);
  if (images.length <= PER_CONVERSATION.count && bytes <= PER_CONVERSATION.bytes) return result;
  return {
    callId: result.callId,
    text: 'This conversation has no room for that image. Go on without it.',
    failed: true,
  };
}

/** Asks the model. If the API refuses an image that a tool has just returned, asks again without those images. */
export async function retryWithoutToolImages<T>(turns: Turn[], ask: () => Promise<T>): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    const newest = resultsIn(turns.slice(-1)).filter(({ callId, images }) => images && callId !== BRIEFING_CALL_ID);
    if (!(error instanceof Stop && error.code === 'image-refused') || newest.length === 0) throw error;
    for (const result of newest) {
      delete result.images;
      result.text = 'The model API refused an image of this turn, which may be damaged, so none is shown.';
      result.failed = true;
    }
    return ask();
  }
}
