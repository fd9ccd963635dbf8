import type { RefusalStopDetails, StopReason } from '@anthropic-ai/sdk/resources/messages';
import type { StreamedUsage } from '../../../src/cli/demo/message-stream.js';

export type ScriptedBlock = { text: string } | { tool: string; input: unknown };

export interface Reply {
  blocks: ScriptedBlock[];
  /** By default `tool_use` when a tool is called, else `end_turn`. */
  stopReason?: StopReason;
  /** Replaces the computed counts, field by field. */
  usage?: Partial<StreamedUsage>;
  /** False leaves the thinking block out, as even a model that always thinks sometimes does. */
  thinking?: boolean;
}

export interface HttpFault {
  fault: 'http';
  status: number;
  /** By default the type that goes with the status. */
  type?: string;
  message?: string;
  errorCode?: string;
  headers?: Record<string, string>;
}

/** A fault after the stream has begun. `blocks` are what the model had been writing. */
export type StreamFault = Partial<Omit<Reply, 'stopReason'>> &
  (
    | { fault: 'stream-error'; type?: string; message?: string; errorCode?: string }
    | { fault: 'refusal'; category?: RefusalStopDetails['category'] }
    // `max-tokens` cuts the last block half-way; `hang` falls silent until the client gives up.
    | { fault: 'drop' | 'early-end' | 'max-tokens' | 'hang' }
  );

export type Answer = ScriptedBlock[] | Reply | HttpFault | StreamFault;
