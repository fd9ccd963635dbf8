// Finds the description of each case: the issue that the fix closed, or else the test's failure output.

import { Stop } from '../../core/stop.js';
import type { Thread } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import type { Issue } from '../../forge/threads.js';
import { codeBlock } from '../../text/escape.js';
import { redact } from '../../text/redact.js';
import { openProject } from '../project/index.js';
import type { BacktestContext } from './context.js';
import { CLOSES, originOf, type PastCommit } from './past-fixes.js';
import type { Statement } from './record.js';

const MAX_REFERENCES = 5;

const WITHOUT_TOKEN = 'Without a token, each case is described by its test output.';

/** Undefined if there is no such issue. */
async function readIfThere({ terminal }: BacktestContext, forge: Forge, thread: Thread): Promise<Issue | undefined> {
  try {
    return await forge.readIssue(thread);
  } catch (error) {
    // Only a missing issue is tolerated. The forge's other errors have a status.
    if (!(error instanceof Stop) || error.reason !== 'usage' || 'status' in error) throw error;
    terminal.progress.warn(`${error.message} It may be gone, or the token may not read issues.`);
    return undefined;
  }
}

/**
 * Finds the issue that a commit closed. The commit message and pull request describe the fix, so they are used for
 * nothing else.
 */
async function findClosedIssue(context: BacktestContext, forge: Forge, past: PastCommit): Promise<Issue | undefined> {
  const { syntax } = forge;
  const names = [(await forge.readRepository()).name, context.cli.remote?.path ?? ''].map((name) => name.toLowerCase());
  const isOwn = ({ repository }: { repository?: string | undefined }): boolean =>
    repository === undefined || names.includes(repository.toLowerCase());

  async function closedIn(text: string): Promise<Issue | undefined> {
    for (const reference of syntax.issuesClosedBy(text).filter(isOwn).slice(0, MAX_REFERENCES)) {
      const issue = await readIfThere(context, forge, reference);
      if (issue?.kind === 'issue') return issue;
    }
    return undefined;
  }
  const named = await closedIn(past.message);
  const origin = originOf(past);
  if (named || !origin || !isOwn(origin)) return named;
  // The other sign is from a time when the project was on another forge, or is an issue's.
  const kind = origin.sign === syntax.pullSign ? 'pull' : 'issue';
  if (kind === 'issue' && (origin.sign === '!' || past.parents.length > 1)) return undefined;
  const mentioned = await readIfThere(context, forge, { kind, number: origin.number });
  // Some projects end a subject with the issue's number.
  return mentioned?.kind === 'pull' ? closedIn(mentioned.body) : mentioned;
}

function fromSymptom(symptom: string): Statement | undefined {
  if (!symptom.trim()) return undefined;
  const text = [
    'A new test finds a bug',
    'This is what the test reports. The fault is in the code that it exercises.',
    codeBlock(symptom, 'text'),
    'The test itself cannot be had: it is not in the repository, so its lines will not match. Work out from its name and ' +
      'its message what the code should do. The bug is fixed when the code does that, and a test of your own shows it.',
  ].join('\n\n');
  return { source: 'symptom', issue: null, text };
}

/**
 * Returns a function that finds a case's description. The issue's comments are left out, since they may reveal the fix.
 */
export function statementFinder(
  context: BacktestContext,
): (past: PastCommit, symptom: string) => Promise<Statement | undefined> {
  const { cli, store, terminal } = context;
  const { remote } = cli;
  let forge: Forge | undefined;
  let warned = false;

  return async (past, symptom) => {
    const stored = store.record.statements[past.commit];
    if (stored) return stored;
    const mayHaveIssue = remote && (originOf(past) || CLOSES.test(past.message));
    if (!mayHaveIssue) return fromSymptom(symptom);
    const { token, tokenName, obstacle } = remote.site;
    if (!token) {
      const why = obstacle ? `${obstacle.cause} ${obstacle.remedy} Until then` : `Without ${tokenName}`;
      if (!warned)
        terminal.progress.warn(`${why} the issues cannot be read, so each case is described by its test output.`);
      warned = true;
      return fromSymptom(symptom);
    }
    forge ??= (await openProject(cli, remote, { writes: false, otherwise: WITHOUT_TOKEN })).forge;
    const issue = await findClosedIssue(context, forge, past);
    // A backtest's results are stored and printed, and people pass them on.
    if (issue?.confidential) terminal.progress.note(`issue ${issue.number} is confidential, so its text is not used`);
    if (!issue || issue.confidential) return fromSymptom(symptom);
    return { source: 'issue', issue: issue.number, text: redact(`${issue.title}\n\n${issue.body}`.trim()) };
  };
}
