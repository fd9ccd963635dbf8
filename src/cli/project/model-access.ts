import { type ModelAccess, readModelKeys } from '../../agent/access.js';
import { registerSecret } from '../../text/redact.js';

/** Reads the model keys and endpoint from environment variables, and registers the keys for redaction. */
export function readModelAccess(environment: NodeJS.ProcessEnv): ModelAccess {
  const key = environment.ANTHROPIC_API_KEY?.trim() || undefined;
  const openAiKey = environment.OPENAI_API_KEY?.trim() || undefined;
  registerSecret(key);
  // Other programs' placeholders, such as `not-needed`, are ordinary text. A key is also registered when it is used.
  if (/^sk-.{30}/.test(openAiKey ?? '')) registerSecret(openAiKey);
  return {
    key,
    baseUrl: environment.ANTHROPIC_BASE_URL?.trim() || undefined,
    keyName: 'the ANTHROPIC_API_KEY variable',
    openai: { key: openAiKey, keyName: 'the OPENAI_API_KEY variable' },
    keys: readModelKeys(environment.FIX_ISSUE_MODEL_KEYS, 'FIX_ISSUE_MODEL_KEYS'),
    environment,
  };
}
