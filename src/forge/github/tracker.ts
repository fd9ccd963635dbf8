import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { keywords } from '../../text/keywords.js';
import type { FoundIssue, IssueFinder } from '../tracker.js';
import { type Api, Body, ignoreStatus, User } from './api.js';
import { parseSubIssueLinks, SubIssueLinks } from './sub-issues.js';

const RESULTS = 10;
/** A search may have at most 256 characters of text and five operators. */
const MAX_TEXT = 220;
const MAX_ALTERNATIVES = 6;

export const FoundIssueReply = SubIssueLinks.extend({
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
    ...parseSubIssueLinks({ parent_issue_url, sub_issues_summary }),
    open: state === 'open',
    kind: pull_request ? 'pull' : 'issue',
    repository: new URL(html_url).pathname.split('/').slice(1, 3).join('/'),
    url: html_url,
    author: user,
  }),
);

const Results = z.object({ items: z.array(FoundIssueReply), search_type: z.string().optional() });

function fitTerms(text: string[]): string[] {
  let length = 0;
  return text.filter((word) => {
    length += word.length + 1;
    return length <= MAX_TEXT;
  });
}

/** `externalApi` opens issues in other repositories and can see private ones, which a workflow's own token cannot. */
export function githubTracker(api: Api, externalApi: Api): IssueFinder {
  const home = `${api.connection.owner}/${api.connection.repo}`;

  function parseRepository(repository = home): { owner: string; repo: string } {
    const [, owner, repo] = /^([\w-]+)\/(?!\.+$)([\w.-]+)$/.exec(repository) ?? [];
    if (owner && repo) return { owner, repo };
    throw new Stop('usage', `${JSON.stringify(repository)} is not a repository's name.`, 'Write it as `owner/name`.');
  }

  const apiFor = (repository = home): Api => (repository.toLowerCase() === home.toLowerCase() ? api : externalApi);

  async function listNewestIssues(repository?: string): Promise<FoundIssue[]> {
    const newest = { ...parseRepository(repository), state: 'all', sort: 'created', direction: 'desc', per_page: 100 };
    return (await apiFor(repository).get('/issues', z.array(FoundIssueReply), newest)).filter(
      ({ kind }) => kind === 'issue',
    );
  }

  return {
    async isPublic(repository) {
      const [owner, repo] = repository.split('/');
      const found = await ignoreStatus([403, 404], api.get('', z.object({ private: z.boolean() }), { owner, repo }));
      return found?.private === false;
    },
    async searchIssues({ text, pulls = false, onlyOpen = false, repository }) {
      const { owner, repo } = parseRepository(repository);
      const terms = fitTerms(keywords(text));
      if (terms.length === 0) return [];
      const scope = `repo:${owner}/${repo} is:${pulls ? 'pull-request' : 'issue'}${onlyOpen ? ' is:open' : ''}`;
      const search = (query: string, options: object): Promise<z.infer<typeof Results>> =>
        apiFor(repository).search(Results, { q: `${scope} ${query}`, per_page: RESULTS, ...options });

      // Semantic search works only for issues, and not always. Keyword search needs every term to match, unless they
      // are joined by OR.
      const semantic = pulls ? undefined : await search(terms.join(' '), { search_type: 'hybrid' });
      if (semantic?.search_type === 'hybrid') return semantic.items;
      const byAnyTerm = await search(`(${terms.slice(0, MAX_ALTERNATIVES).join(' OR ')})`, { advanced_search: 'true' });
      const all = [...(semantic?.items ?? []), ...byAnyTerm.items];
      return [...new Map(all.map((issue) => [issue.number, issue])).values()].slice(0, RESULTS);
    },
    listNewestIssues,
    async findIssue({ number }, repository, { asFiler = false } = {}) {
      const reader = asFiler ? apiFor(repository) : api;
      return ignoreStatus(
        [404, 410],
        reader.get('/issues/{issue_number}', FoundIssueReply, { ...parseRepository(repository), issue_number: number }),
      );
    },
    async openIssue({ title, body, repository = home }) {
      const isSameIssue = (issue: FoundIssue): boolean =>
        issue.open && issue.title === title.trim() && issue.body.trim() === body.trim();
      const find = async () => (await listNewestIssues(repository)).find(isSameIssue);
      return apiFor(repository).create(
        '/issues',
        FoundIssueReply,
        { ...parseRepository(repository), title, body },
        find,
      );
    },
  };
}
