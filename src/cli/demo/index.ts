import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requireCredentials } from '../../agent/access.js';
import { Config } from '../../core/config/config.js';
import type { Value } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { codeBlock, codeSpan, inline } from '../../text/escape.js';
import { Git } from '../../workspace/git/git.js';
import { SandboxUnavailable } from '../../workspace/sandbox/prerequisites.js';
import { findSandboxProblem } from '../../workspace/sandbox/shell.js';
import { readModelAccess } from '../project/model-access.js';
import { type RunRequest, run } from '../run/index.js';
import { exitCodeOf } from '../terminal/exit-code.js';
import type { Terminal } from '../terminal/index.js';
import { ISSUE } from './script.js';
import { SCRIPTED_CONFIG, startScriptedModels } from './scripted-models.js';

const LIVE_BUDGET = 5;
const SCRIPTED_NOTE =
  "**The models' replies are scripted.** Everything else is real: git, the tools, the tests and the proof. For real models, add `--live` and set ANTHROPIC_API_KEY or OPENAI_API_KEY.";

async function copyExample(product: string, environment: NodeJS.ProcessEnv): Promise<Git> {
  const root = join(realpathSync(mkdtempSync(join(tmpdir(), 'fix-issue-demo-'))), 'split-bill');
  cpSync(join(product, 'examples/demo'), root, { recursive: true });
  const git = new Git(root, environment);
  await git.run(['init', '--quiet', '--initial-branch=main']);
  await git.run(['config', 'user.name', 'demo']);
  await git.run(['config', 'user.email', 'demo@example.com']);
  await git.run(['add', '.']);
  await git.run(['commit', '--quiet', '--message', 'Split bills']);
  return git;
}

/** `fix-issue demo`: runs `fix-issue run` on a copy of the bundled example. Returns the exit code. */
export async function demo(
  terminal: Terminal,
  options: Pick<RunRequest, 'product' | 'environment'> & { live: boolean },
): Promise<number> {
  const { product, environment, live } = options;
  if (live) requireCredentials(readModelAccess(environment), Config.parse({}));
  const problem = await findSandboxProblem(environment);
  // Our own script may run without the sandbox, but a real model's commands may not.
  if (problem instanceof SandboxUnavailable && live) {
    const remedy = `${problem.repair} The demo without \`--live\` runs anywhere.`;
    throw new Stop('sandbox', problem.message, remedy, problem.detail);
  }
  if (problem && live) throw problem;
  const git = await copyExample(product, environment);
  const scripted = live ? undefined : await startScriptedModels();

  terminal.show(
    [
      '# fix-issue demo',
      live ? `This run uses the real models, and spends at most $${LIVE_BUDGET}.` : SCRIPTED_NOTE,
      problem && `**It runs without the sandbox,** which cannot start here. ${inline(problem.message)}`,
      `It works on a copy of the example project in ${codeSpan(git.folder)}, and approves the plan for you.`,
      `## Issue: ${ISSUE}`,
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
  try {
    const ending = await run(terminal, {
      product,
      environment,
      argument: ISSUE,
      cwd: git.folder,
      approve: true,
      command: { verb: 'continue', words: '', budget: LIVE_BUDGET },
      models: scripted
        ? { key: 'no-key-is-needed', baseUrl: scripted.url, keyName: 'the demo' }
        : readModelAccess(environment),
      overrides: { ...(scripted && SCRIPTED_CONFIG), ...(problem && { sandbox: 'none' }) },
      async observe(stage, { value }) {
        const published = stage === 'publish' && (value as Value<'publish'> | undefined)?.reviewOrder;
        if (!published) return;
        const { base, head } = published;
        terminal.show(`## Diff\n\n${codeBlock(await git.run(['diff-tree', '-r', '--patch', base, head]), 'diff')}`);
      },
    });
    if (scripted)
      terminal.show(
        '<sub>The replies above were scripted, so they cost nothing and say nothing about any model.</sub>',
      );
    return exitCodeOf(ending);
  } finally {
    scripted?.close();
  }
}
