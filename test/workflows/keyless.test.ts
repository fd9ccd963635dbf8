import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { keylessWorkflows } from '../../scripts/keyless.mjs';
import { PaidJob } from '../../src/core/ledger/spend.ts';
import { listWiring } from '../support/act/rewrite.mjs';

const root = fileURLToPath(new URL('../..', import.meta.url));
const read = (path: string) => readFileSync(root + path, 'utf8');
const twins = keylessWorkflows();

test.each([
  ['fix-issue', PaidJob.options],
  ['review', ['review']],
])('the twin of %s differs only by `id-token` on the jobs that call a model', (name, paying) => {
  const original = parse(read(`.github/workflows/${name}.yml`));
  const twin = parse(twins.get(`${name}-keyless.yml`));
  expect(JSON.stringify(original)).not.toContain('id-token');

  const keyed = Object.keys(original.jobs).filter((id) => JSON.stringify(original.jobs[id]).includes('model-keys'));
  expect(keyed).toEqual(expect.arrayContaining(paying));
  expect(keyed.filter((id) => ['approve', 'validate', 'publish'].includes(id))).toEqual([]);
  for (const id of keyed) original.jobs[id].permissions['id-token'] = 'write';
  expect(twin).toEqual({ ...original, name: `${original.name} (keyless)` });
});

test("whatever takes or is handed Anthropic's key takes or is handed the other providers' too", () => {
  const { workflows, actions } = listWiring(root);
  for (const path of [...workflows, ...actions]) {
    const count = (name: string) => read(path).match(new RegExp(`^ +${name}:`, 'gm'))?.length;
    expect(count('model-keys'), path).toBe(count('anthropic-api-key'));
    expect(count('openai-api-key'), path).toBe(count('anthropic-api-key'));
  }
});
