import type { Agent } from '../../agent/agent.js';
import { classifyTask } from '../../agent/roles/classifier.js';
import { historyTool } from '../../agent/tools/history.js';
import { readingTools } from '../../agent/tools/reading.js';
import { writingTools } from '../../agent/tools/writing.js';
import { orderOf } from '../../context/changes.js';
import { type Context, openStageAgent, storeJson } from '../../context/context.js';
import { readGuidesAndNotes } from '../../context/notes.js';
import { findCheckSuite, runSetup } from '../../context/setup.js';
import { mergeCharges } from '../../core/ledger/spend.js';
import {
  type Change,
  type CheckSuite,
  changeRecordName,
  type DiagnoseOrder,
  type KeptChange,
  type Order,
} from '../../core/results/index.js';
import { readLogDigest } from '../../workspace/commands/command-runner.js';
import { Committer } from '../../workspace/commits/committer.js';
import { listUntracked } from '../../workspace/proof/stray-files.js';
import { IgnoredFilesBackup } from '../../workspace/tree/ignored-backup.js';
import { debugTag } from './debug-tag.js';
import { LoopRecorder } from './loops.js';
import { reproduceTask } from './reproduce-prompt.js';
import { loopTool, reproduceTools } from './tools.js';
import { faultInCommand } from './untrusted-report.js';

type SearchResult = Pick<Change, 'reproduction' | 'leftovers' | 'blockedHosts' | 'denied'>;

const NO_CHECKS: CheckSuite = { setup: [], checks: [], setupIsConfigured: false };

/**
 * `implement` in a diagnose pass: a model builds a loop, which is one command that fails with the reported symptom.
 * Nothing is committed.
 */
export async function reproduce(context: Context<'implement'>): Promise<KeptChange> {
  const { workspace, route, charges } = context;
  const order = orderOf(context);
  const diagnose = order.diagnose;
  if (!diagnose) throw new Error('A diagnose pass has no order to diagnose');
  const agent = await openStageAgent(context, { allowance: order.allowance, deadline: 'implement' });
  const base = await (await workspace.requireClone()).fetchBranch(order.base);
  const guidance = diagnose.guidance ? [diagnose.guidance] : [];
  const shouldDiagnose = !diagnose.onlyBugs || (await agent.run(classifyTask(order.issue, guidance))).type === 'bug';
  // The setup and checks are chosen without reading the issue, so that a report cannot influence what is installed.
  const exam = shouldDiagnose
    ? (order.exam ?? route.keptChange?.exam ?? (await findCheckSuite(context, agent, base)))
    : NO_CHECKS;
  const result: SearchResult = shouldDiagnose
    ? await searchForLoop(context, agent, { order, diagnose, exam, base })
    : { reproduction: { outcome: 'skipped' }, blockedHosts: [] };
  const change = {
    start: base,
    base,
    head: base,
    bundle: null,
    files: [],
    exam,
    extras: order.extras,
    submission: null,
    ...result,
  };
  return {
    ...change,
    record: await storeJson(context, changeRecordName(route.claim), { ...change, charges: mergeCharges(charges) }),
  };
}

function searchForLoop(
  context: Context<'implement'>,
  agent: Agent,
  { order, diagnose, exam, base }: { order: Order; diagnose: DiagnoseOrder; exam: CheckSuite; base: string },
): Promise<SearchResult> {
  const { workspace, route } = context;
  const { allowed, discussion } = diagnose;
  const reportContext = {
    report: [order.issue.title, order.issue.body, discussion].join('\n'),
    ownCommands: [...exam.setup, ...exam.checks.map(({ run }) => run), ...allowed],
  };
  const tag = debugTag(route.claim);
  context.progress.note('looking for a loop that shows the bug; nothing is fixed yet');

  const { signal, pauseDeadline } = agent;
  return workspace.withSandbox({ head: base, base, config: route.config, signal, pauseDeadline }, async (runner) => {
    const { tree } = runner;
    const setupError = await runSetup(context, runner, { commit: base, exam, setup: exam.setup });
    const { failure } = await runner.runAll(allowed);
    const installError = failure && `\`${failure.command}\` failed.\n${await readLogDigest(failure, 4096)}`;
    const setupFailure = setupError ?? installError;
    const installed = await listUntracked(tree);
    const loops = new LoopRecorder(context, runner, {
      ...reportContext,
      base,
      tag,
      installed,
      allowed: failure ? [] : allowed,
    });
    const committer = new Committer(tree, { planned: [], config: route.config, subject: String, signOff: false });
    const tools = [
      ...readingTools(tree, [workspace.logs, runner.shell.scratch]),
      historyTool(workspace.historyOf(base)),
      ...reproduceTools(writingTools(runner, committer), (command) => faultInCommand(command, reportContext)),
      loopTool(tree, (offer) => loops.tryOffer(offer)),
    ];
    const guides = await readGuidesAndNotes(context, base, { paths: [], mayChangeOthers: true });
    const brief = { order, diagnose, exam, tag, setupFailure, guides };
    const backup = await IgnoredFilesBackup.create(tree, workspace.folder);
    try {
      const submitted = await agent.run(
        reproduceTask(brief, { tools, objection: (candidate) => loops.objectionTo(candidate) }),
      );
      const reproduction = loops.reproductionOf(submitted, setupError ? [] : exam.setup);
      return {
        reproduction,
        leftovers: await backup.restore(),
        blockedHosts: [...runner.blockedHosts],
        denied: runner.denied,
      };
    } catch (error) {
      await backup.restore();
      throw error;
    }
  });
}
