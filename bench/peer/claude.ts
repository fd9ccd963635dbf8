import { measureProcess } from '../process.ts';
import type { Machine } from './runner.ts';
import { KEY, type Session } from './server.ts';

export interface PeerCall {
  program: string;
  bare: boolean;
  model: string;
  prompt: string;
  models: Session;
}

/** Claude Code, with nothing of this machine's environment, and without a sandbox, which is its default. */
export async function runPeer(
  { checkout, env }: Machine,
  { program, bare, model, prompt, models }: PeerCall,
): Promise<void> {
  const flags = ['--model', model, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Read,Edit'];
  const usage = await measureProcess([program, ...(bare ? ['--bare'] : []), '--print', prompt, ...flags], {
    cwd: checkout,
    env: {
      ...env,
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_BASE_URL: models.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      // The lifetime that our implementer asks for.
      ENABLE_PROMPT_CACHING_1H: '1',
      GIT_AUTHOR_NAME: 'peer',
      GIT_AUTHOR_EMAIL: 'peer@example.com',
      GIT_COMMITTER_NAME: 'peer',
      GIT_COMMITTER_EMAIL: 'peer@example.com',
    },
  });
  if (usage.status === 0 && models.faults.length === 0) return;
  throw new Error(`claude failed: ${models.faults.join('; ')}\n${usage.stdout}${usage.stderr}`);
}
