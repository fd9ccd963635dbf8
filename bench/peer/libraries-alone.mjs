// The least that an action on our libraries can do: read an input, check it, and ask a model. The profile bundles this.
import { getInput } from '@actions/core';
import Anthropic from '@anthropic-ai/sdk';
import { config, z } from 'zod';

config({ jitless: true });
const { url } = z.object({ url: z.string() }).parse({ url: getInput('url') });
const request = { model: 'claude-haiku-5-5', max_tokens: 100, messages: [{ role: 'user', content: '?' }] };
await new Anthropic({ baseURL: url, apiKey: getInput('key') }).messages.stream(request).finalMessage();
