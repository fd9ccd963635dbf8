import { expect } from 'vitest';
import { finding, ruling, submit } from '../scene/project.ts';
import { type Asked, findingIds } from '../scene/script.ts';
import type { Providers } from './index.ts';

const HOSTS = ['gateway', 'anthropic', 'bedrock', 'vertex', 'foundry'];

/** A configuration in which each of the five roles has a provider of its own. */
export function fiveProviders({ gateway }: Providers, vendors: Record<string, object>) {
  return {
    review: 'correctness',
    providers: { ...vendors, gateway: { url: gateway, key: 'GATEWAY_KEY' } },
    models: {
      classifier: { provider: 'gateway', model: 'vendor/small' },
      implementer: { provider: 'bedrock' },
      reviewer: { provider: 'vertex' },
      judge: { provider: 'foundry' },
    },
    prices: { 'vendor/small': 'free' },
  };
}

export function expectEachRoleAtItsProvider({ to }: Providers): void {
  const modelsAt = (host: string) => {
    const asked = to(host).map(({ path, body }) => /\/models?\/([^/:]+)/.exec(path)?.[1] ?? JSON.parse(body).model);
    return [...new Set(asked.filter(Boolean))];
  };
  expect(Object.fromEntries(HOSTS.map((host) => [host, modelsAt(host)]))).toEqual({
    gateway: ['vendor/small'],
    anthropic: ['claude-opus-5-6'],
    bedrock: ['global.anthropic.claude-sonnet-5-6'],
    vertex: ['claude-opus-5-6'],
    foundry: ['claude-fable-5-2'],
  });
}

/** The judge is asked only when there is a finding. */
export const REFUTED_FINDING = {
  correctness: [submit({ findings: [finding()] })],
  triage: (asked: Asked) => submit({ rulings: findingIds(asked).map((id) => ruling(id, 'REFUTED')) }),
};
