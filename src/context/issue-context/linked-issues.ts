import type { Material } from '../../agent/material.js';
import { Stop } from '../../core/stop.js';
import type { Forge } from '../../forge/forge.js';
import { idOf } from '../../forge/tracker.js';
import { cutMiddle } from '../../text/cut.js';
import type { IssueReference } from '../../text/issue/references.js';
import { visibleText } from '../../text/issue.js';

const MAX_ISSUES = 8;
const MAX_BODY = 6000;

type Found = Pick<Material, 'issues' | 'leftOut'>;

/** The issues and pull requests that are referred to. What those refer to in turn is not followed. */
export async function linkedIssues(forge: Forge, own: number, references: IssueReference[]): Promise<Found> {
  const found: Found = { issues: [], leftOut: [] };
  if (references.length === 0) return found;
  const home = (await forge.repository()).name.toLowerCase();
  const isHome = (repository: string): boolean => repository.toLowerCase() === home;
  const nameOf = ({ repository = home, number }: IssueReference): string =>
    idOf({ repository, number }, home).toLowerCase();
  const named = new Map(references.map((reference) => [nameOf(reference), reference]));
  named.delete(`#${own}`);

  async function read(name: string, { number, repository }: IssueReference): Promise<string | undefined> {
    const issue = await forge.findIssue(number, repository);
    // A person's token sees more than the plan's readers may. An issue may have moved, so ask where it is now.
    if (!issue || !(isHome(issue.repository) || (await forge.isPublic(issue.repository))))
      return 'does not exist, or is not public';
    const about = `${name}, ${issue.open ? 'an open' : 'a closed'} ${issue.isPull ? 'pull request' : 'issue'}`;
    const text = `Title: ${visibleText(issue.title)}\n\n${cutMiddle(visibleText(issue.body), MAX_BODY)}`;
    found.issues.push({ about, text });
    return undefined;
  }

  function unreadable(error: unknown): string {
    if (error instanceof Stop && error.reason !== 'cancelled') return 'could not be read';
    throw error;
  }

  for (const [index, [name, reference]] of [...named].entries()) {
    const why =
      index < MAX_ISSUES ? await read(name, reference).catch(unreadable) : `is beyond the first ${MAX_ISSUES} links`;
    if (why) found.leftOut.push(`${name} ${why}`);
  }
  return found;
}
