import { Stop } from '../../core/stop.js';
import type { Issue } from '../../forge/forge.js';
import { codeBlock } from '../../text/escape.js';
import { closedBy } from '../../text/issue/closing.js';
import { redact } from '../../text/redact.js';
import { githubPlace } from '../place.js';
import type { RepositoryName } from '../target.js';
import { type PastCommit, pullOf } from './past-fixes.js';
import type { Statement } from './record.js';
import type { Setting } from './request.js';

const MAX_REFERENCES = 5;

/** All that is asked of GitHub. Undefined for an issue that is not there. */
type Reader = (number: number) => Promise<Issue | undefined>;

async function readerFor({ where, terminal }: Setting, remote: RepositoryName): Promise<Reader> {
  const { forge } = await githubPlace(where, remote, 'issues', { writes: false }).catch((error: unknown) => {
    // The usual mend speaks of flags that only `run` has.
    if (!(error instanceof Stop) || error.reason !== 'usage') throw error;
    const remedy = 'Put a token that can read the issues in GH_TOKEN. Without any, each case gets its symptom alone.';
    throw new Stop('usage', error.message, remedy);
  });
  return (number) =>
    forge.issue(number).catch((error: unknown) => {
      // GitHub's other refusals carry their status.
      if (!(error instanceof Stop) || error.reason !== 'usage' || 'status' in error) throw error;
      terminal.progress.warn(`${error.message} It may be gone, or the token may not read issues.`);
      return undefined;
    });
}

/** The commit's message and the pull request's text describe the fix, so they serve only to find the issue. */
async function issueBehind(read: Reader, repository: string, past: PastCommit): Promise<Issue | undefined> {
  async function closedIn(text: string): Promise<Issue | undefined> {
    const own = closedBy(text).filter((to) => (to.repository ?? repository).toLowerCase() === repository.toLowerCase());
    for (const { number } of own.slice(0, MAX_REFERENCES)) {
      const issue = await read(number);
      if (issue && !issue.isPull) return issue;
    }
    return undefined;
  }
  const named = await closedIn(past.message);
  const number = pullOf(past);
  if (named || number === undefined) return named;
  const mentioned = await read(number);
  // Some projects end a subject with the issue's number.
  return mentioned?.isPull ? closedIn(mentioned.body) : mentioned;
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

/** Gives the words for a case: its issue's title and body, or else its symptom. Comments may tell the fix, and are left out. */
export function statementFinder(
  setting: Setting,
): (past: PastCommit, symptom: string) => Promise<Statement | undefined> {
  const { where, shelf, terminal } = setting;
  const [remote] = where.remotes;
  let reader: Reader | undefined;
  let warned = false;

  return async (past, symptom) => {
    const kept = shelf.record.statements[past.commit];
    if (kept) return kept;
    const mayHaveIssue = remote && (pullOf(past) !== undefined || closedBy(past.message).length > 0);
    if (!mayHaveIssue) return fromSymptom(symptom);
    if (!where.token) {
      if (!warned)
        terminal.progress.warn('Without GH_TOKEN the issues cannot be read, so each case gets its symptom alone.');
      warned = true;
      return fromSymptom(symptom);
    }
    reader ??= await readerFor(setting, remote);
    const issue = await issueBehind(reader, `${remote.owner}/${remote.repo}`, past);
    if (!issue) return fromSymptom(symptom);
    return { source: 'issue', issue: issue.number, text: redact(`${issue.title}\n\n${issue.body}`.trim()) };
  };
}
