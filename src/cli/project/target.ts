import { Stop } from '../../core/stop.js';
import type { Thread } from '../../core/thread.js';

export interface RepositoryName {
  owner: string;
  repo: string;
}

/** What the user named: a description of a problem, or an issue or pull request. A bare number has no `kind`. */
export type Target =
  { description: string } | { kind?: Thread['kind']; number: number; repository: RepositoryName | undefined };

const NAME = '([\\w-][\\w.-]*)';
export const TARGET_HINT = 'Give a number, a URL, owner/repo#N, a plan file, or a description of the problem.';

export function parseTarget(argument: string, serverUrl: string): Target {
  const text = argument.trim();
  if (!text) throw new Stop('usage', 'There is nothing to work on.', TARGET_HINT);
  const shortMatch = new RegExp(`^(?:${NAME}/${NAME}#|#)?(\\d{1,9})$`).exec(text);
  if (shortMatch) return toIssueTarget(shortMatch);
  if (!/^https?:\/\/\S+$/.test(text) || !URL.canParse(text)) return { description: text };

  const url = new URL(text);
  const urlMatch = new RegExp(`^/${NAME}/${NAME}/(?:issues|pull)/(\\d{1,9})(?:/|$)`).exec(url.pathname);
  if (!urlMatch) throw new Stop('usage', `${text} is not the URL of an issue or a pull request.`, TARGET_HINT);
  // Refuse other hosts, so that a link cannot make us send the token elsewhere.
  if (url.host.replace(/^www\./, '') === new URL(serverUrl).host)
    return { ...toIssueTarget(urlMatch), kind: url.pathname.split('/')[3] === 'pull' ? 'pull' : 'issue' };
  throw new Stop(
    'usage',
    `${url.host} is not ${new URL(serverUrl).host}.`,
    'For another GitHub host, set GITHUB_SERVER_URL and GITHUB_API_URL.',
  );
}

function toIssueTarget([, owner, repo, number]: RegExpExecArray): Target {
  return { number: Number(number), repository: owner && repo ? { owner, repo } : undefined };
}

/** Parses a git remote's URL. Undefined unless it names a repository on this server. */
export function parseRemote(remote: string, serverUrl: string): RepositoryName | undefined {
  const address = new RegExp(`^(?:[\\w+]+://)?(?:[^@/]+@)?([^:/]+)(?::\\d+/|[:/])${NAME}/${NAME}$`);
  const [, host, owner, repo] = address.exec(remote.replace(/(\.git)?\/?$/, '')) ?? [];
  const sameHost = host?.toLowerCase().replace(/^(ssh|www)\./, '') === new URL(serverUrl).hostname;
  return sameHost && owner && repo ? { owner, repo } : undefined;
}
