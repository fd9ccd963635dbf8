import { authorize } from '../model/access.ts';
import { isPull } from '../model/issues.ts';
import { repositoryFor } from '../model/neighbours.ts';
import type { Issue } from '../model/records.ts';
import { invalid, Refusal, Violation } from '../model/refusal.ts';
import { issueView } from '../views/issues.ts';
import type { Call, Endpoints } from './endpoint.ts';

const KINDS = ['is:issue', 'is:pull-request'];

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];

/** Knows `repo:`, `is:`, plain words, and one bracket of words with OR between them. */
function readQuery(q: string, advanced: boolean) {
  const parts = q.trim().split(/\s+/);
  const qualifiers = parts.filter((part) => part.includes(':'));
  const text = parts.filter((part) => !part.includes(':')).join(' ');
  if ((text.match(/\b(AND|OR|NOT)\b/g) ?? []).length > 5) {
    throw invalid('Search', 'More than five AND / OR / NOT operators were used.');
  }
  if (text.replace(/ (AND|OR|NOT)\b/g, '').length > 256) {
    throw invalid('Search', 'The search is longer than 256 characters.');
  }
  const [kind, ...moreKinds] = qualifiers.filter((qualifier) => KINDS.includes(qualifier));
  if (!kind) throw new Refusal(422, "Query must include 'is:issue' or 'is:pull-request'");
  const [repository, ...others] = qualifiers.filter((qualifier) => ![...KINDS, 'is:open'].includes(qualifier));
  const anyWord = advanced && /^\([^\s()"-]+( OR [^\s()"-]+)*\)$/.test(text);
  const understood = anyWord || !/[()"-]|\b(AND|OR|NOT)\b/.test(text);
  if (!repository?.startsWith('repo:') || others.length + moreKinds.length > 0 || !understood) {
    throw new Violation(`the test double cannot honour the search ${q}`);
  }
  return {
    repository: repository.slice('repo:'.length),
    pulls: kind !== 'is:issue',
    onlyOpen: qualifiers.includes('is:open'),
    words: wordsOf(text.replaceAll(' OR ', ' ')),
    anyWord,
  };
}

function searched({ state, identity }: Call, name: string, pulls: boolean) {
  try {
    const place = repositoryFor(state, identity, name);
    authorize(place.state, place.identity, pulls ? 'pull-requests:read' : 'issues:read');
    return place.state;
  } catch {
    throw invalid('Search', 'The listed repositories do not exist, or you do not have permission to view them.');
  }
}

const IN_COMMENTS =
  /^repo:(\S+) is:(issue|pull-request) in:comments((?: "[^"]+")+)(?: updated:>=(\S+))?(?: created:>=(\S+))?$/;
const MAX_RESULTS = 1000;

/** Phrases in the visible text of comments, oldest issue first. */
function searchComments(call: Call) {
  const { q, sort, order, page = 1, per_page = 30 } = call.query;
  const [, repository, kind, phrases = '', updated = 0, created = 0] = IN_COMMENTS.exec(q) ?? [];
  if (!repository || sort !== 'created' || order !== 'asc')
    throw new Violation(`the test double cannot honour the search ${q}`);
  if (page * per_page > MAX_RESULTS) throw new Refusal(422, 'Only the first 1000 search results are available');
  const state = searched(call, repository, kind !== 'issue');
  const spaced = (text: string) => ` ${wordsOf(text).join(' ')} `;
  const wanted = phrases.match(/"[^"]+"/g)?.map(spaced) ?? [];
  const matching = state.comments.filter(({ body }) => {
    const text = spaced(body.replace(/<!--.*?-->/gs, ''));
    return wanted.every((phrase) => text.includes(phrase));
  });
  const numbers = new Set(state.settings.search === 'lagging' ? [] : matching.map(({ issue }) => issue));
  const matches = (kind === 'issue' ? state.issues : state.pulls)
    .filter(({ number }) => numbers.has(number))
    .filter(
      ({ updatedAt, createdAt }) =>
        new Date(updatedAt) >= new Date(updated) && new Date(createdAt) >= new Date(created),
    )
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const items = call
    .page(matches)
    .map((issue) => ({ ...issueView(state, issue), body: issue.body ?? undefined, score: 1 }));
  return { json: { total_count: matches.length, incomplete_results: false, search_type: 'lexical', items } };
}

export const searchEndpoints: Endpoints = {
  'search/issues-and-pull-requests': {
    needs: 'metadata:read',
    query: ['q', 'advanced_search', 'search_type', 'sort', 'order'],
    answer(call) {
      const { query, page } = call;
      if (query.q.includes(' in:comments') || query.sort || query.order) return searchComments(call);
      const { repository, pulls, onlyOpen, words, anyWord } = readQuery(query.q, query.advanced_search === 'true');
      const state = searched(call, repository, pulls);
      const { search } = call.state.settings;
      const byMeaning = Boolean(query.search_type) && search === 'hybrid' && !pulls && !anyWord;
      // Shared words stand in for likeness of meaning.
      const score = (issue: Issue) => {
        const known = new Set(wordsOf(`${issue.title} ${issue.body ?? ''}`));
        return words.filter((word) => known.has(word)).length;
      };
      const matches = [...state.issues, ...state.pulls]
        .filter((issue) => search !== 'lagging' && isPull(issue) === pulls && (!onlyOpen || issue.state === 'open'))
        .filter((issue) => score(issue) >= (byMeaning || anyWord ? 1 : words.length))
        .sort((a, b) => score(b) - score(a));
      const items = page(matches).map((issue) => ({
        ...issueView(state, issue),
        body: issue.body ?? undefined,
        score: 1,
      }));
      const search_type = byMeaning ? query.search_type : 'lexical';
      return { json: { total_count: matches.length, incomplete_results: false, search_type, items } };
    },
  },
};
