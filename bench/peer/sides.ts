// Has our implementer and Claude Code make the same fix, in one repository and against one model server.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Config } from '../../src/core/config/config.ts';
import { modelsForRole } from '../../src/core/config/role-models.ts';
import { type GitHub, startGitHub } from '../../test/support/github/index.ts';
import type { RequestBody, ScriptedBlock } from '../../test/support/messages/index.ts';
import { submit } from '../../test/support/scene/project.ts';
import { playing } from '../../test/support/scene/script.ts';
import type { Kit } from '../figure.ts';
import { runPeer } from './claude.ts';
import { OUR_TOOLS, peerTools, repliesWith, STEPS } from './fix.ts';
import { FILES, FIXED_FILES, ISSUE, PLAN } from './project.ts';
import { CALLER, freshMachine, type Run, startRun } from './runner.ts';
import { type Exchange, type Script, type Server, type Session, startServer } from './server.ts';

export type Side = 'implement' | 'claude' | 'claude --bare';

const inOrder = (replies: ScriptedBlock[][]): Script['reply'] => {
  return (turn) => ({ blocks: replies[turn] ?? assert.fail('The script is at its end.') });
};

/** The tests' scripted models, for the steps that only lead up to what is measured. */
function supporting(server: Server): Session {
  const { answer } = playing({
    classify: [submit({ type: 'bug', title: 'Round the charges', evidence: 'gives 14' })],
    plan: [submit(PLAN)],
  });
  return server.open({
    reply: async (_turn, request) => ({ blocks: (await answer(request as RequestBody)) as ScriptedBlock[] }),
  });
}

function briefingIn([first]: Exchange[]): string {
  const [result] = first?.request.messages[2]?.content ?? [];
  const [block] = (result?.type === 'tool_result' && result.content) || [];
  return block?.type === 'text' ? block.text : assert.fail('The request holds no briefing.');
}

/** Each step was answered, and only the new test failed. */
export function requireSteps(name: Side, exchanges: Exchange[]): void {
  assert.equal(exchanges.length, STEPS + 1, `${name} made other requests than the script's`);
  const blocks = exchanges.at(-1)?.request.messages.flatMap(({ content }) => [...content]) ?? [];
  const failed = blocks
    .filter((block) => block.type === 'tool_result' && block.is_error)
    .map((it) => JSON.stringify(it));
  assert.deepEqual(
    failed.filter((text) => !text.includes('10 passed, 10 failed')),
    [],
  );
}

export function requireFixed(github: GitHub, side: Side, checkout: string, commit: string | undefined): void {
  const tree = execFileSync('git', ['rev-parse', `${commit}^{tree}`], { cwd: checkout, encoding: 'utf8' });
  assert.equal(tree.trim(), github.git.writeTree(github.head(), FIXED_FILES), `${side} did not make the fix`);
}

/** With no configuration: the sandbox and transcripts are on, and the repository is public. */
export function startRepository(kit: Kit): Promise<GitHub> {
  const caller = readFileSync(join(kit.product, 'examples/fix-issue.yml'), 'utf8');
  return startGitHub({ files: { ...FILES, [CALLER]: caller } });
}

/** Takes an issue through its plan and the gate, and gives the run in which `implement` is next. */
export async function approvedRun(kit: Kit, github: GitHub, server: Server): Promise<Run> {
  const { number } = github.openIssue({ user: 'stranger', ...ISSUE });
  const run = startRun(kit, github, github.label(number, 'fix-issue', { user: 'maintainer' }));
  await run.step('route');
  await run.step('classify', { models: supporting(server) });
  await run.step('plan', { models: supporting(server) });
  await run.step('finalize-pr');
  run.finish();
  const next = startRun(kit, github, github.comment(number, '/fix-issue approve', { user: 'maintainer' }));
  await next.step('route');
  return next;
}

/** The model requests of each side. One run each is enough, since a bill varies only by a few bytes of paths and times. */
export async function fixOnEachSide(kit: Kit): Promise<Record<Side, Exchange[]>> {
  const program = kit.peer ?? assert.fail('Claude Code is not installed. Use `npm run bench`.');
  const [model = ''] = modelsForRole('implementer', Config.parse({})).models;
  const github = await startRepository(kit);
  const server = await startServer();

  async function ourFix(): Promise<Exchange[]> {
    const run = await approvedRun(kit, github, server);
    const models = server.open({ reply: inOrder(repliesWith(OUR_TOOLS)) });
    const { checkout, outputs } = await run.step('implement', { models });
    // The action puts the checkout back as it was, but the commit stays in the clone.
    requireFixed(github, 'implement', checkout, outputs.head);
    requireSteps('implement', models.exchanges);
    return models.exchanges;
  }

  async function peerFix(side: Side, prompt: string): Promise<Exchange[]> {
    const machine = freshMachine(kit, github);
    const models = server.open({ lenient: true, reply: inOrder(repliesWith(peerTools(machine.checkout))) });
    await runPeer(machine, { program, bare: side === 'claude --bare', model, prompt, models });
    requireFixed(github, side, machine.checkout, 'HEAD');
    requireSteps(side, models.exchanges);
    return models.exchanges;
  }

  try {
    const implement = await ourFix();
    // The peer is told what our implementer is told of the work: the issue, the plan and the checks.
    const prompt = `Carry out the plan.\n\n${briefingIn(implement)}`;
    return {
      implement,
      claude: await peerFix('claude', prompt),
      'claude --bare': await peerFix('claude --bare', prompt),
    };
  } finally {
    await Promise.all([github.close(), server.close()]);
  }
}
