import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { keywords } from '../../text/keywords.js';
import type { FoundIssue, Tracker } from '../tracker.js';
import { type Api, Body, User, unless } from './api.js';
import { kinOf, SubIssueLinks } from './sub-issues.js';

const RESULTS = 10;
/** GitHub takes 256 characters of text, and five operators. */
const MAX_TEXT = 220;
const MAX_ALTERNATIVES = 6;

export const Found = SubIssueLinks.extend({
  number: z.int(),
  title: z.string(),
  body: Body,
  state: z.string(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
  user: User,
  html_url: z.url(),
  pull_request: z.unknown().optional(),
}).transform(
  ({ state, user, html_url, pull_request, parent_issue_url, sub_issues_summary, ...issue }): FoundIssue => ({
    ...issue,
    ...kinOf({ parent_issue_url, sub_issues_summary }),
    open: state === 'open',
    isPull: Boolean(pull_request),
    repository: new URL(html_url).pathname.split('/').slice(1, 3).join('/'),
    url: html_url,
    author: user,
  }),
);

const Results = z.object({ items: z.array(Found), search_type: z.string().optional() });

function asManyAsFit(words: string[]): string[] {
  let length = 0;
  return words.filter((word) => {
    length += word.length + 1;
    return length <= MAX_TEXT;
  });
}

/** `outsider` files in other repositories and sees the private ones among them, which a workflow's own token cannot. */
export function githubTracker(api: Api, outsider: Api): Tracker {
  const home = `${api.connection.owner}/${api.connection.repo}`;

  function place(repository = home): { owner: string; repo: string } {
    const [, owner, repo] = /^([\w-]+)\/(?!\.+$)([\w.-]+)$/.exec(repository) ?? [];
    if (owner && repo) return { owner, repo };
    throw new Stop('usage', `${JSON.stringify(repository)} is not a repository's name.`, 'Write it as `owner/name`.');
  }

  const filerAt = (repository = home): Api => (repository.toLowerCase() === home.toLowerCase() ? api : outsider);

  async function newestIssues(repository?: string): Promise<FoundIssue[]> {
    const newest = { ...place(repository), state: 'all', sort: 'created', direction: 'desc', per_page: 100 };
    return (await filerAt(repository).get('/issues', z.array(Found), newest)).filter(({ isPull }) => !isPull);
  }

  return {
    async searchIssues({ words, pulls = false, onlyOpen = false, repository }) {
      const { owner, repo } = place(repository);
      const terms = asManyAsFit(keywords(words));
      if (terms.length === 0) return [];
      const scope = `repo:${owner}/${repo} is:${pulls ? 'pull-request' : 'issue'}${onlyOpen ? ' is:open' : ''}`;
      const search = (text: string, how: object): Promise<z.infer<typeof Results>> =>
        filerAt(repository).search(Results, { q: `${scope} ${text}`, per_page: RESULTS, ...how });

      // Only issues are searched by meaning, and not always. A search by words wants every one of them, unless told.
      const byMeaning = pulls ? undefined : await search(terms.join(' '), { search_type: 'hybrid' });
      if (byMeaning?.search_type === 'hybrid') return byMeaning.items;
      const byAnyWord = await search(`(${terms.slice(0, MAX_ALTERNATIVES).join(' OR ')})`, { advanced_search: 'true' });
      const all = [...(byMeaning?.items ?? []), ...byAnyWord.items];
      return [...new Map(all.map((issue) => [issue.number, issue])).values()].slice(0, RESULTS);
    },
    newestIssues,
    async findIssue(number, repository, { asFiler = false } = {}) {
      const reader = asFiler ? filerAt(repository) : api;
      return unless(
        [404, 410],
        reader.get('/issues/{issue_number}', Found, { ...place(repository), issue_number: number }),
      );
    },
    async openIssue({ title, body, repository = home }) {
      const isIt = (issue: FoundIssue): boolean =>
        issue.open && issue.title === title.trim() && issue.body.trim() === body.trim();
      const find = async () => (await newestIssues(repository)).find(isIt);
      return filerAt(repository).create('/issues', Found, { ...place(repository), title, body }, find);
    },
  };
}
