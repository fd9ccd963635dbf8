import { z } from 'zod';
import type { IssueChange } from '../../core/intake/rules.js';
import type { Thread } from '../../core/thread.js';
import { cutEnd } from '../../text/cut.js';
import { keywords } from '../../text/keywords.js';
import type { FoundIssue, IssueFinder, Relations } from '../tracker.js';
import { type Api, Done } from './api.js';
import { defuseDescription, defuseTitle } from './defuse.js';
import { ignoreStatus } from './errors.js';
import { Issuable, showThread, toIssue } from './issues.js';
import { type GitLabPeople, User } from './people.js';
import { isMembersOnly, type Project } from './project.js';

const RESULTS = 10;
const MAX_TITLE = 255;
/** GitLab ignores a shorter word. */
const MIN_TERM = 3;
const SEARCHED_TERMS = 4;

const Link = Issuable.extend({ link_type: z.string(), references: z.object({ full: z.string() }) });
const Event = z.object({ user: User.nullable(), created_at: z.string() });
const LabelEvent = Event.extend({ action: z.string(), label: z.object({ name: z.string() }).nullable() });
const StateEvent = Event.extend({ state: z.string() });

/** How well a result matches. GitLab does not rank them. */
function scoreOf({ title, description }: Issuable, terms: string[]): number {
  const countIn = (text: string): number => terms.filter((term) => text.includes(term)).length;
  return 2 * countIn(title.toLowerCase()) + countIn(description.toLowerCase());
}

export function gitlabTracker(api: Api, people: GitLabPeople): IssueFinder & Relations {
  async function toFound(project: Project, kind: Thread['kind'], replies: Issuable[]): Promise<FoundIssue[]> {
    const authorOf = await people.identify(replies.map(({ author }) => author));
    // A project that others can read may keep these to its members. Ours matter if its issues could then quote them.
    const isOwn = project.id === (await api.readProject()).id;
    const isHidden =
      project.visibility !== 'private' && isMembersOnly(project, kind) && !(isOwn && isMembersOnly(project, 'issue'));
    return replies.map((reply) => ({
      ...toIssue(project, kind, reply),
      ...(isHidden && { confidential: true }),
      repository: project.path_with_namespace,
      url: reply.web_url,
      author: authorOf(reply.author, reply.imported),
    }));
  }

  /** The first page, which has the newest. */
  const listIn = ({ id: projectId }: Project, kind: Thread['kind'], filter: { search?: string; state?: 'opened' }) =>
    api.list(
      Issuable,
      (gitlab, _own, page) =>
        kind === 'issue'
          ? gitlab.Issues.all({ projectId, ...filter, ...page })
          : gitlab.MergeRequests.all({ projectId, ...filter, ...page }),
      1,
    );

  async function changeState(number: number, stateEvent: 'close' | 'reopen'): Promise<void> {
    await api.call(Done, (gitlab, project) => gitlab.Issues.edit(project, number, { stateEvent }));
  }

  return {
    isPublic: async (repository) => (await api.findProject(repository))?.visibility === 'public',
    async searchIssues({ text, pulls = false, onlyOpen = false, repository }) {
      const [project, kind] = [await api.readProject(repository), pulls ? 'pull' : 'issue'] as const;
      const terms = keywords(text).filter(({ length }) => length >= MIN_TERM);
      // A result must have every word of a search. So the first words are tried together, and then each alone.
      const first = terms.slice(0, SEARCHED_TERMS);
      const matches = new Map<number, Issuable>();
      for (const search of new Set([first.join(' '), ...first].filter(Boolean))) {
        const found = await listIn(project, kind, { search, ...(onlyOpen && { state: 'opened' }) });
        for (const reply of found) if (!reply.confidential) matches.set(reply.iid, reply);
      }
      const ranked = [...matches.values()].map((reply) => ({ reply, score: scoreOf(reply, terms) }));
      const best = ranked.sort((a, b) => b.score - a.score).slice(0, RESULTS);
      return toFound(
        project,
        kind,
        best.map(({ reply }) => reply),
      );
    },
    async listNewestIssues(repository) {
      const project = await api.readProject(repository);
      return toFound(project, 'issue', await listIn(project, 'issue', {}));
    },
    async findIssue(thread, repository = api.connection.project) {
      const project = await api.findProject(repository);
      if (!project) return undefined;
      const request = api.call(Issuable, (gitlab) => showThread(gitlab, project.id, thread));
      const reply = await ignoreStatus([403, 404], request);
      return reply && (await toFound(project, thread.kind, [reply]))[0];
    },
    async openIssue(issue) {
      const project = await api.readProject(issue.repository);
      const [title, description] = [cutEnd(defuseTitle(issue.title), MAX_TITLE), defuseDescription(issue.body)];
      const { id: viewer } = await people.readViewer();
      const find = async () =>
        (await listIn(project, 'issue', { state: 'opened' })).find(
          (found) => found.author?.id === viewer && found.title === title && found.description === description,
        );
      const reply = await api.create(
        Issuable,
        (gitlab) => gitlab.Issues.create(project.id, title, { description }),
        find,
      );
      return (await toFound(project, 'issue', [reply]))[0] as FoundIssue;
    },

    async listChanges(number) {
      const labels = await api.list(LabelEvent, (gitlab, project, page) =>
        gitlab.IssueLabelEvents.all(project, number, page),
      );
      const states = await api.list(StateEvent, (gitlab, project, page) =>
        gitlab.IssueStateEvents.all(project, number, page),
      );
      const authorOf = await people.identify([...labels, ...states].map(({ user }) => user));
      // The two kinds of event are counted apart, so their time serves as the id.
      const toChange = ({ user, created_at }: z.infer<typeof Event>, kind: IssueChange['kind'], label = '') => {
        const { login, bot } = authorOf(user);
        return { id: Date.parse(created_at), kind, label, by: login, bot };
      };
      return [
        ...labels.map((event) => toChange(event, event.action === 'add' ? 'labeled' : 'unlabeled', event.label?.name)),
        ...states.filter(({ state }) => state === 'reopened').map((event) => toChange(event, 'reopened')),
      ].sort((a, b) => a.id - b.id);
    },
    reopen: (number) => changeState(number, 'reopen'),
    // Only a quick action marks a duplicate, and we send none. So the two are linked, unless they are already.
    async closeAsDuplicate(number, original) {
      const link = api.call(Done, (gitlab, project) => gitlab.IssueLinks.create(project, number, project, original));
      await ignoreStatus([409], link);
      await changeState(number, 'close');
    },
    async listBlockers(number) {
      const links = await api.call(z.array(Link), (gitlab, project) => gitlab.IssueLinks.all(project, number));
      const blockers: FoundIssue[] = [];
      for (const link of links.filter(({ link_type }) => link_type === 'is_blocked_by')) {
        const project = await api.findProject(link.references.full.replace(/#\d+$/, ''));
        if (project) blockers.push(...(await toFound(project, 'issue', [link])));
      }
      return blockers;
    },
  };
}
