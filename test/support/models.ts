// A scripted model server of any protocol. All of them take the same scripts.
import { type Messages, type MessagesOptions, startMessages } from './messages/index.ts';
import { type DialectName, type OpenAi, type OpenAiOptions, startOpenAi } from './openai/index.ts';

export const PROTOCOLS = ['messages', 'responses', 'chat'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export interface ModelServer {
  protocol?: Protocol;
  /** Whose server it is, for Responses and Chat Completions. */
  dialect?: DialectName;
}

export type Models = Messages & Partial<Pick<OpenAi, 'sent'>>;

/** OpenAI's own models take no tools through Chat Completions, so there the default dialect is OpenRouter's. */
export function startModels({
  protocol = 'messages',
  dialect,
  ...options
}: Omit<OpenAiOptions, 'protocol'> & ModelServer): Promise<Models> {
  if (protocol === 'messages') return startMessages(options as MessagesOptions);
  return startOpenAi({ ...options, protocol, dialect: dialect ?? (protocol === 'chat' ? 'openrouter' : 'openai') });
}

/** The configuration that sends every role to a server as a custom provider, whose key is named MODEL_KEY. */
export function configFor({ url }: Models, protocol: Protocol, settings: object = {}) {
  return { provider: 'server', providers: { server: { url, protocol, key: 'MODEL_KEY', ...settings } } };
}

export const keysFor = (key: string) => ({ values: new Map([['MODEL_KEY', key]]), source: '`model-keys`' });
