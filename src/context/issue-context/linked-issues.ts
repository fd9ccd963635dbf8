import type { IssueContext } from '../../agent/issue-context.js';
import { Stop } from '../../core/stop.js';
import type { Forge } from '../../forge/forge.js';
import { issueReference } from '../../forge/tracker.js';
import { cutMiddle } from '../../text/cut.js';
import type { IssueReference } from '../../text/issue/references.js';
import { visibleText } from '../../text/issue.js';

const MAX_ISSUES = 8;
const MAX_BODY = 6000;

type LinkedIssues = Pick<IssueContext, 'issues' | 'leftOut'>;

/** Reads the linked issues and pull requests. Their own links are not followed. */
export async function readLinkedIssues(
  forge: Forge,
  ownNumber: number,
  references: IssueReference[],
): Promise<LinkedIssues> {
  const found: LinkedIssues = { issues: [], leftOut: [] };
  if (references.length === 0) return found;
  const ownRepository = (await forge.readRepository()).name.toLowerCase();
  const isOwnRepository = (repository: string): boolean => repository.toLowerCase() === ownRepository;
  const nameOf = ({ repository = ownRepository, number }: IssueReference): string =>
    issueReference({ repository, number }, ownRepository).toLowerCase();
  const byName = new Map(references.map((reference) => [nameOf(reference), reference]));
  byName.delete(`#${ownNumber}`);

  async function read(name: string, { number, repository }: IssueReference): Promise<string | undefined> {
    const issue = await forge.findIssue(number, repository);
    // A personal token can see more than the plan's readers may. An issue can be transferred, so check the repository
    // that it is in now.
    if (!issue || !(isOwnRepository(issue.repository) || (await forge.isPublic(issue.repository))))
      return 'does not exist, or is not public';
    const about = `${name}, ${issue.open ? 'an open' : 'a closed'} ${issue.isPull ? 'pull request' : 'issue'}`;
    const text = `Title: ${visibleText(issue.title)}\n\n${cutMiddle(visibleText(issue.body), MAX_BODY)}`;
    found.issues.push({ about, text, isPull: issue.isPull });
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
