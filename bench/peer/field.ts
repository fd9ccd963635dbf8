// Both sides at their marks: one repository, one server, and our pipeline brought to each action that calls a model.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { modelsForRole } from '../../src/core/config/models.ts';
import type { StageName } from '../../src/core/ledger/sequence.ts';
import { type GitHub, startGitHub } from '../../test/support/github/index.ts';
import type { RequestBody, ScriptedBlock } from '../../test/support/messages/index.ts';
import { submit } from '../../test/support/scene/project.ts';
import { playing } from '../../test/support/scene/script.ts';
import type { Kit } from '../figure.ts';
import type { Usage } from '../process.ts';
import { runPeer } from './claude.ts';
import { OUR_TOOLS, peerTools, repliesWith, STEPS } from './fix.ts';
import { FILES, ISSUE, MENDED, PLAN } from './project.ts';
import { CALLER, freshMachine, type Run, startRun, type Variables } from './runner.ts';
import { type Exchange, type Script, type Server, type Session, startServer } from './server.ts';

export const ACTIONS = ['classify', 'plan', 'implement', 'review-lens'] as const;
export const PEERS = ['claude', 'claude --bare'] as const;
export type Peer = (typeof PEERS)[number];
export type Starter = Peer | (typeof ACTIONS)[number];
export type Fixer = Peer | 'implement';

export interface Lap extends Usage {
  exchanges: Exchange[];
}

const isPeer = (name: string): name is Peer => PEERS.some((peer) => peer === name);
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
function requireSteps(name: Fixer, exchanges: Exchange[]): void {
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

async function labelled(kit: Kit, github: GitHub, server: Server): Promise<{ number: number; run: Run }> {
  const { number } = github.openIssue({ user: 'stranger', ...ISSUE });
  const run = startRun(kit, github, github.label(number, 'fix-issue', { user: 'maintainer' }));
  await run.step('route');
  await run.step('classify', { models: supporting(server) });
  return { number, run };
}

async function approved(kit: Kit, github: GitHub, server: Server): Promise<Run> {
  const { number, run } = await labelled(kit, github, server);
  await run.step('plan', { models: supporting(server) });
  await run.step('finalize-pr');
  run.finish();
  const next = startRun(kit, github, github.comment(number, '/fix-issue approve', { user: 'maintainer' }));
  await next.step('route');
  return next;
}

export type Field = Awaited<ReturnType<typeof openField>>;

export async function openField(kit: Kit) {
  const program = kit.peer ?? assert.fail('Claude Code is not installed. Use `npm run bench`.');
  const [model = ''] = modelsForRole('implementer', {}).models;
  // With no configuration: the sandbox and transcripts are on, and the repository is public.
  const caller = readFileSync(join(kit.product, 'examples/fix-issue.yml'), 'utf8');
  const github = await startGitHub({ files: { ...FILES, [CALLER]: caller } });
  const server = await startServer();
  const close = () => Promise.all([github.close(), server.close()]);

  try {
    const working = await approved(kit, github, server);
    const planning = (await labelled(kit, github, server)).run;
    const expected = github.git.writeTree(github.head(), MENDED);

    const ourFix = async (variables?: Variables): Promise<Lap> => {
      const models = server.open({ reply: inOrder(repliesWith(OUR_TOOLS)) });
      const step = await working.step('implement', { models, variables });
      // The action puts the checkout back as it was, but the commit stays in the clone.
      const tree = execFileSync('git', ['rev-parse', `${step.outputs.head}^{tree}`], { cwd: step.checkout });
      assert.equal(`${tree}`.trim(), expected, 'implement did not make the fix');
      return { ...step, exchanges: models.exchanges };
    };
    // The peer is told what our implementer is told of the work: the issue, the plan and the checks.
    const prompt = `Carry out the plan.\n\n${briefingIn((await ourFix()).exchanges)}`;
    await working.step('validate');
    await working.step('publish');

    const peerLap = async (name: Peer, repliesIn: (checkout: string) => ScriptedBlock[][]) => {
      const machine = freshMachine(kit, github);
      const models = server.open({ lenient: true, reply: inOrder(repliesIn(machine.checkout)) });
      const usage = await runPeer(machine, { program, bare: name !== 'claude', model, prompt, models });
      return { ...usage, checkout: machine.checkout, exchanges: models.exchanges };
    };
    const peerFix = async (name: Peer): Promise<Lap> => {
      const lap = await peerLap(name, (checkout) => repliesWith(peerTools(checkout)));
      const tree = execFileSync('git', ['rev-parse', 'HEAD^{tree}'], { cwd: lap.checkout });
      assert.equal(`${tree}`.trim(), expected, `${name} did not make the fix`);
      return lap;
    };
    // A refusal ends the action with nothing written, so that it can be started again.
    const ourStart = async (action: StageName, variables?: Variables): Promise<Lap> => {
      const models = server.open({ reply: () => ({ fault: 'refusal' }) });
      const run = action === 'classify' || action === 'plan' ? planning : working;
      const step = await run.attempt(action, { models, variables });
      assert.match(step.stdout, /refused to answer/);
      return { ...step, exchanges: models.exchanges };
    };

    return {
      server,
      close,
      /** Milliseconds from the start of the process until the server has all of its first request. */
      async start(name: Starter, variables?: Variables): Promise<number> {
        const { startedAt, exchanges } = await (isPeer(name)
          ? peerLap(name, () => [[{ text: 'No.' }]])
          : ourStart(name, variables));
        const [first = assert.fail(`${name} sent no request.`)] = exchanges;
        assert.ok(JSON.stringify(first.request).includes(ISSUE.title), `${name} did not ask about the issue`);
        return first.arrivedAt - startedAt;
      },
      async fix(name: Fixer, variables?: Variables): Promise<Lap> {
        const lap = await (isPeer(name) ? peerFix(name) : ourFix(variables));
        requireSteps(name, lap.exchanges);
        return lap;
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
}
