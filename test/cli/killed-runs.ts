// A local project whose runs share one temporary folder, with helpers to see what a killed run left behind and cost.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { costOf } from '../../src/agent/meter.ts';
import { Config } from '../../src/core/config/config.ts';
import { priceAt, providerOf } from '../../src/core/config/providers.ts';
import type { RecordedRequest } from '../support/messages/index.ts';
import type { Script } from '../support/scene/script.ts';
import { type Files, temporaryFolder } from '../unit/workspace/clone.ts';
import { type Invocation, localProject, start } from './terminal.ts';

const DEFAULTS = Config.parse({});

/** In dollars, by the model server's own count of tokens. */
export function billedFor(requests: RecordedRequest[]): number {
  return requests.reduce((sum, { body, usage }) => {
    if (!usage) return sum;
    const tokens = {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite5m: usage.cache_creation?.ephemeral_5m_input_tokens ?? 0,
      cacheWrite1h: usage.cache_creation?.ephemeral_1h_input_tokens ?? 0,
    };
    return sum + costOf(tokens, priceAt(DEFAULTS, providerOf(DEFAULTS, 'planner'), body.model, 0));
  }, 0);
}

/** The command lines of the processes that have this path in their command line or their environment. */
export function processesUnder(folder: string): string[] {
  return readdirSync('/proc').flatMap((id) => {
    try {
      const [text, variables] = ['cmdline', 'environ'].map((name) => readFileSync(`/proc/${id}/${name}`, 'utf8'));
      return `${text}${variables}`.includes(folder) ? [`${text}`.replaceAll('\0', ' ')] : [];
    } catch {
      return [];
    }
  });
}

/** Resolves when the run has printed this text as progress. */
export function printed({ child }: ReturnType<typeof start>, text: string): Promise<void> {
  let seen = '';
  return new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      seen += chunk;
      if (seen.includes(text)) resolve();
    });
    child.on('close', () => reject(new Error(`It ended without printing "${text}":\n${seen}`)));
  });
}

export async function killableProject(script: Script, files: Files = {}) {
  const project = await localProject(script, files);
  const temporary = temporaryFolder();
  const before = project.state();
  const invoke = (args: string[], more: Invocation = {}) =>
    start(args, { cwd: project.root, ...more, env: { ...project.env, TMPDIR: temporary, ...more.env } });
  return {
    ...project,
    temporary,
    invoke,
    begin: (flags: string[], more: Invocation = {}) =>
      project.begin(flags, { ...more, env: { TMPDIR: temporary, ...more.env } }),
    listed: async () => (await invoke(['list', '--json']).ended).json().work,
    branches: () => project.git('for-each-ref', '--format=%(refname:short)').split('\n'),
    expectNothingLeft() {
      expect(readdirSync(temporary)).toEqual([]);
      if (process.platform === 'linux') expect(processesUnder(temporary)).toEqual([]);
      const inGit = readdirSync(join(project.root, '.git'), { recursive: true });
      expect(inGit.filter((path) => /\.(lock|partial)$/.test(`${path}`))).toEqual([]);
      expect(project.state()).toEqual(before);
    },
  };
}
