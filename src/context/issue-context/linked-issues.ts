import type { IssueContext } from '../../agent/issue-context.js';
import { Stop } from '../../core/stop.js';
import { type Thread, threadOf } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import { cutMiddle } from '../../text/cut.js';
import { formatReference, type IssueReference } from '../../text/issue/references.js';
import { visibleText } from '../../text/issue.js';

const MAX_ISSUES = 8;
const MAX_BODY = 6000;

type LinkedIssues = Pick<IssueContext, 'issues' | 'leftOut'>;

/** Reads the linked issues and pull requests. Their own links are not followed. */
export async function readLinkedIssues(forge: Forge, own: Thread, references: IssueReference[]): Promise<LinkedIssues> {
  const found: LinkedIssues = { issues: [], leftOut: [] };
  if (references.length === 0) return found;
  const ownRepository = (await forge.readRepository()).name.toLowerCase();
  const isOwnRepository = (repository: string): boolean => repository.toLowerCase() === ownRepository;
  const { tracker, syntax, wording } = forge;
  const nameOf = (reference: IssueReference): string => formatReference(syntax, reference, ownRepository).toLowerCase();
  const byName = new Map(references.map((reference) => [nameOf(reference), reference]));
  byName.delete(nameOf(threadOf(own)));

  async function read(name: string, reference: IssueReference): Promise<string | undefined> {
    const issue = await tracker?.findIssue(reference, reference.repository);
    // A personal token can see more than the plan's readers may. An issue can be transferred, so check the repository
    // that it is in now.
    if (
      !issue ||
      issue.confidential ||
      !(isOwnRepository(issue.repository) || (await tracker?.isPublic(issue.repository)))
    )
      return 'does not exist, or is not public';
    const isPull = issue.kind === 'pull';
    const about = `${name}, ${issue.open ? 'an open' : 'a closed'} ${isPull ? wording.pullRequest : 'issue'}`;
    const text = `Title: ${visibleText(issue.title)}\n\n${cutMiddle(visibleText(issue.body), MAX_BODY)}`;
    found.issues.push({ about, text, isPull });
    return undefined;
  }

  function whyUnreadable(error: unknown): string {
    if (error instanceof Stop && error.reason !== 'cancelled') return 'could not be read';
    throw error;
  }

  for (const [index, [name, reference]] of [...byName].entries()) {
    const why =
      index < MAX_ISSUES ? await read(name, reference).catch(whyUnreadable) : `is beyond the first ${MAX_ISSUES} links`;
    if (why) found.leftOut.push(`${name} ${why}`);
  }
  return found;
}
