// Finds the description of each case: the issue that the fix closed, or else the test's failure output.

import { Stop } from '../../core/stop.js';
import { pullThread, type Thread } from '../../core/thread.js';
import { issuesClosedBy } from '../../forge/github/closing-words.js';
import type { Issue } from '../../forge/threads.js';
import { codeBlock } from '../../text/escape.js';
import { redact } from '../../text/redact.js';
import { openGitHubProject } from '../project/index.js';
import type { RepositoryName } from '../project/target.js';
import type { BacktestContext } from './context.js';
import { type PastCommit, pullNumberOf } from './past-fixes.js';
import type { Statement } from './record.js';

const MAX_REFERENCES = 5;

/** Reads an issue, which is all that a backtest asks of GitHub. Undefined if there is no such issue. */
type IssueReader = (thread: Thread) => Promise<Issue | undefined>;

async function openIssueReader({ cli, terminal }: BacktestContext, remote: RepositoryName): Promise<IssueReader> {
  const { forge } = await openGitHubProject(cli, remote, 'issues', { writes: false }).catch((error: unknown) => {
    // Replace the remedy, which mentions flags that only `run` has.
    if (!(error instanceof Stop) || error.reason !== 'usage') throw error;
    const remedy =
      'Put a token that can read the issues in GH_TOKEN. Without a token, each case is described by its test output.';
    throw new Stop('usage', error.message, remedy);
  });
  return (thread) =>
    forge.readIssue(thread).catch((error: unknown) => {
      // Only a missing issue is tolerated. GitHub's other errors have a status.
      if (!(error instanceof Stop) || error.reason !== 'usage' || 'status' in error) throw error;
      terminal.progress.warn(`${error.message} It may be gone, or the token may not read issues.`);
      return undefined;
    });
}

/**
 * Finds the issue that a commit closed. The commit message and pull request describe the fix, so they are used for
 * nothing else.
 */
async function findClosedIssue(read: IssueReader, repository: string, past: PastCommit): Promise<Issue | undefined> {
  async function closedIn(text: string): Promise<Issue | undefined> {
    const own = issuesClosedBy(text).filter(
      (to) => (to.repository ?? repository).toLowerCase() === repository.toLowerCase(),
    );
    for (const reference of own.slice(0, MAX_REFERENCES)) {
      const issue = await read(reference);
      if (issue?.kind === 'issue') return issue;
    }
    return undefined;
  }
  const named = await closedIn(past.message);
  const number = pullNumberOf(past);
  if (named || number === undefined) return named;
  const mentioned = await read(pullThread(number));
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
  const [remote] = cli.remotes;
  let reader: IssueReader | undefined;
  let warned = false;

  return async (past, symptom) => {
    const stored = store.record.statements[past.commit];
    if (stored) return stored;
    const mayHaveIssue = remote && (pullNumberOf(past) !== undefined || issuesClosedBy(past.message).length > 0);
    if (!mayHaveIssue) return fromSymptom(symptom);
    if (!cli.token) {
      if (!warned)
        terminal.progress.warn(
          'Without GH_TOKEN the issues cannot be read, so each case is described by its test output.',
        );
      warned = true;
      return fromSymptom(symptom);
    }
    reader ??= await openIssueReader(context, remote);
    const issue = await findClosedIssue(reader, `${remote.owner}/${remote.repo}`, past);
    if (!issue) return fromSymptom(symptom);
    return { source: 'issue', issue: issue.number, text: redact(`${issue.title}\n\n${issue.body}`.trim()) };
  };
}
