import { readFile, stat } from 'node:fs/promises';
import { relative } from 'node:path';
import type { Agent } from '../../../agent/agent.js';
import { section } from '../../../agent/briefing.js';
import { OUTCOME_PHRASES, type TesterBrief, type TesterSubmission, testerTask } from '../../../agent/roles/tester.js';
import { requireFile } from '../../../agent/tools/confine.js';
import { historyTool } from '../../../agent/tools/history.js';
import { readingTools } from '../../../agent/tools/reading.js';
import { type Tool, ToolError } from '../../../agent/tools/tool.js';
import { fileAndShellTools } from '../../../agent/tools/writing.js';
import { digestOf } from '../../../core/digest.js';
import {
  type BlindRun,
  type BlindTest,
  isAsDescribed,
  MAX_BLIND_TEST_LENGTH,
  type TestDescription,
} from '../../../core/review/blind-tests.js';
import { redact } from '../../../text/redact.js';
import type { BaseHistory } from '../../../workspace/git/base-history.js';
import type { Tree } from '../../../workspace/tree/tree.js';
import type { BlindSandbox } from './blind-sandbox.js';
import type { BlindTestRunner } from './test-runner.js';

/** How often tests that do not behave as described are handed back. After that they are left out. */
const MAX_HANDED_BACK = 2;
const NONE_USABLE = "None of the tester's tests behaved on the base as it said.";

type Draft = TestDescription & Pick<BlindTest, 'id' | 'content'>;

/** Reads a submitted test's file. It is redacted now, so that the test that is stored is the one that was run. */
async function readDraft(tests: BlindTestRunner, tree: Tree, described: TestDescription): Promise<Draft> {
  const file = await tests.resolve(described.path);
  await requireFile(file, described.path);
  const path = relative(tree.root, file);
  if ((await tree.git.tryRun(['cat-file', '-e', `HEAD:${path}`])) !== undefined) {
    throw new ToolError(`${path} is a file of the project. Put each test in a new file.`);
  }
  const tooLong = new ToolError(`${path} has more than ${MAX_BLIND_TEST_LENGTH} characters. Shorten or split it.`);
  // A character takes at most four bytes.
  if ((await stat(file)).size > 4 * MAX_BLIND_TEST_LENGTH) throw tooLong;
  const [content, run] = [redact(await readFile(file, 'utf8')), redact(described.run)];
  if (content.length > MAX_BLIND_TEST_LENGTH) throw tooLong;
  if (`${content}${run}`.includes(tree.root)) {
    throw new ToolError(
      `${path} or its command names ${tree.root}. It will run in another folder, so use relative paths.`,
    );
  }
  return { ...described, path, run, content, id: digestOf(path, run, content).slice(0, 12) };
}

/** Why a test cannot be used, given its run on the base. Undefined if it can. */
async function findProblem(tests: BlindTestRunner, draft: Draft, base: BlindRun): Promise<string | undefined> {
  const { path, run, onBase, criteria } = draft;
  if (!isAsDescribed(onBase, base.outcome)) {
    const cause = `You said \`${onBase}\` of ${path}. Alone on the base, it ${OUTCOME_PHRASES[base.outcome]}.`;
    return `${cause}\n${section('output', base.output)}`;
  }
  // A command that runs other tests and not this one would seem to bear out its criteria.
  if (criteria.length === 0 || base.outcome !== 'passes') return undefined;
  const without = await tests.runCommand(run);
  if (without.outcome !== 'passes' || (without.counts?.passed ?? 0) < (base.counts?.passed ?? 0)) return undefined;
  return `\`${run}\` passes as many tests without ${path}, so it does not run that file.`;
}

/** Has the tester write its tests. Each one that is returned was seen to behave on the base as the tester described. */
export async function writeTests(
  agent: Agent,
  brief: TesterBrief,
  { runner, ready, history }: BlindSandbox & { history: BaseHistory },
): Promise<{ tests: BlindTest[]; noTestsBecause: string | undefined }> {
  const baseRuns = new Map<string, BlindRun>();
  let accepted: BlindTest[] = [];
  let handedBack = 0;

  async function objection({ tests: described, noTestsBecause }: TesterSubmission): Promise<string | undefined> {
    accepted = [];
    if (described.length === 0) return noTestsBecause ? undefined : 'Say why there is no test, in `noTestsBecause`.';
    const unknown = described.flatMap(({ criteria }) => criteria).find((number) => number > brief.criteria.length);
    if (unknown) return `The briefing has no criterion ${unknown}.`;
    const tests = await ready();
    const drafts: Draft[] = [];
    for (const one of described) drafts.push(await readDraft(tests, runner.tree, one));
    if (new Set(drafts.map(({ path }) => path)).size < drafts.length) return 'Each test needs a file of its own.';

    await tests.clean(drafts);
    const problems: string[] = [];
    for (const draft of drafts) {
      const base = baseRuns.get(draft.id) ?? (await tests.run(draft));
      baseRuns.set(draft.id, base);
      const problem = await findProblem(tests, draft, base);
      const { onBase: _described, ...test } = draft;
      if (problem) problems.push(problem);
      else accepted.push({ ...test, base });
    }
    if (problems.length === 0 || ++handedBack > MAX_HANDED_BACK) return undefined;
    for (const draft of drafts) await tests.write(draft);
    const remedy =
      'Correct or drop these, and submit the whole list again. Only the files that you submitted are left.';
    return [...problems, remedy].join('\n\n');
  }

  const afterSetup = (tool: Tool): Tool => ({ ...tool, call: (input) => ready().then(() => tool.call(input)) });
  const tools = [
    ...readingTools(runner.tree, [runner.logs, runner.shell.scratch]),
    historyTool(history),
    ...fileAndShellTools(runner, () => false).map(afterSetup),
  ];
  const submitted = await agent.run(testerTask(brief, { tools, objection }));
  const why = submitted.tests.length > 0 ? NONE_USABLE : `The tester wrote none: ${submitted.noTestsBecause}`;
  return { tests: accepted, noTestsBecause: accepted.length > 0 ? undefined : why };
}
