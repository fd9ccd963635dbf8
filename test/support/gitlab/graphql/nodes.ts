// The objects that answer a query. A function is a field that takes arguments, or is worked out only if it is asked for.
import type { Json } from '../../forge/http.ts';
import { canRead, canSee, readableNotes } from '../model/access.ts';
import { findLabel, isDraft } from '../model/issuables.ts';
import { commitsOf, hasApproved, observe, readMergeability } from '../model/merge-requests.ts';
import { groupIntoDiscussions, isResolvable } from '../model/notes.ts';
import type { DiffRefs, Issuable, Issue, Label, MergeRequest, Note } from '../model/records.ts';
import { type Filters, isWithin, selectItems } from '../model/search.ts';
import { findProject, type Project, type Site } from '../model/state.ts';
import { reportedHead, urlOf } from '../views/issuables.ts';
import { typeName } from '../views/notes.ts';
import { userView } from '../views/people.ts';

type Viewer = string | undefined;

const globalId = (type: string, id: number | string) => `gid://gitlab/${type}/${id}`;
/** GraphQL gives whole seconds. */
const seconds = (time: string | undefined) => time?.replace(/\.\d+Z$/, 'Z');
const parseTime = (time: string | undefined) => (time ? Date.parse(time) : undefined);

/** A larger page than allowed is cut without an error. `keep` takes out what the user may not read, after paging. */
function connection<T>(
  { settings }: Project,
  items: T[],
  args: Json,
  node: (item: T) => Json,
  keep = (page: T[]) => page,
) {
  const cursorOf = (item: T) => btoa(`${items.indexOf(item)}`);
  let start = args.after ? Number(atob(args.after)) + 1 : 0;
  let end = args.before ? Number(atob(args.before)) : items.length;
  if (typeof args.last === 'number') start = Math.max(start, end - Math.min(args.last, settings.maxPerPage));
  else end = Math.min(end, start + Math.min(args.first ?? 100, settings.maxPerPage));
  const page = items.slice(start, end);
  const [startCursor, endCursor] = [page[0], page.at(-1)].map((item) => item && cursorOf(item));
  return {
    count: items.length,
    nodes: () => keep(page).map(node),
    edges: () => keep(page).map((item) => ({ node: node(item), cursor: cursorOf(item) })),
    pageInfo: { hasNextPage: end < items.length, hasPreviousPage: start > 0, startCursor, endCursor },
  };
}

function userNode(site: Site, username: string | undefined) {
  if (!username) return null;
  const { id, name, state, web_url } = userView(site, username);
  return { id: globalId('User', id), username, name, state, webUrl: web_url, bot: site.users.get(username)?.bot };
}

const refsNode = (refs: DiffRefs | undefined) =>
  refs && { baseSha: refs.base_sha, startSha: refs.start_sha, headSha: refs.head_sha };

function resolutionFields(site: Site, notes: Note[]) {
  const resolvable = notes.filter(isResolvable);
  const resolution = resolvable.every((note) => note.resolution) ? resolvable.at(-1)?.resolution : undefined;
  return {
    resolvable: resolvable.length > 0,
    resolved: resolution !== undefined,
    resolvedAt: seconds(resolution?.at),
    resolvedBy: userNode(site, resolution?.by),
  };
}

function noteNode(item: Issuable, note: Note, viewer: Viewer): Json {
  const { site } = item.project;
  const { position: place } = note;
  const thread = () => item.notes.filter(({ discussion }) => discussion === note.discussion) as [Note];
  return {
    // The id names the note's type, so compare its number and not the whole.
    id: globalId(note.type ?? 'Note', note.id),
    body: note.body,
    author: userNode(site, note.author),
    system: note.system,
    internal: note.internal,
    url: `${urlOf(item)}#note_${note.id}`,
    createdAt: seconds(note.createdAt),
    updatedAt: seconds(note.updatedAt),
    // Never null: without an edit it is `updatedAt`. Only `lastEditedBy` tells.
    lastEditedAt: seconds(note.edit?.at ?? note.updatedAt),
    lastEditedBy: userNode(site, note.edit?.by),
    discussion: () => discussionNode(item, thread(), viewer),
    position: place && {
      diffRefs: refsNode(place),
      filePath: place.new_path,
      oldPath: place.old_path,
      newPath: place.new_path,
      oldLine: place.old_line,
      newLine: place.new_line,
    },
    ...resolutionFields(site, [note]),
  };
}

function notesConnection(item: Issuable, notes: Note[], args: Json, viewer: Viewer) {
  const readable = (page: Note[]) => readableNotes(item, viewer, page);
  return connection(item.project, notes, args, (note) => noteNode(item, note, viewer), readable);
}

function discussionNode(item: Issuable, notes: [Note, ...Note[]], viewer: Viewer) {
  const [{ discussion, type, createdAt }] = notes;
  return {
    id: globalId(type === 'DiffNote' ? 'DiffDiscussion' : type ? 'Discussion' : 'IndividualNoteDiscussion', discussion),
    createdAt: seconds(createdAt),
    notes: (args: Json) => notesConnection(item, notes, args, viewer),
    ...resolutionFields(item.project.site, notes),
  };
}

function issuableNode(item: Issuable, viewer: Viewer) {
  const { project } = item;
  const labelNode = (name: string) => {
    const { id, color, description, inherited } = findLabel(project, name) as Label;
    return { id: globalId(inherited ? 'GroupLabel' : 'ProjectLabel', id), title: name, color, description };
  };
  return {
    id: globalId(typeName(item), item.id),
    iid: `${item.iid}`,
    projectId: project.id,
    title: item.title,
    description: item.description,
    state: item.state,
    author: userNode(project.site, item.author),
    webUrl: urlOf(item),
    createdAt: seconds(item.createdAt),
    updatedAt: seconds(item.updatedAt),
    closedAt: seconds(item.closed?.at),
    userNotesCount: item.notes.filter(({ system }) => !system).length,
    labels: (args: Json) => connection(project, item.labels, args, labelNode),
    /** Oldest first, unlike REST. */
    notes(args: Json) {
      const notes = item.notes.filter(({ system }) => args.filter !== (system ? 'ONLY_COMMENTS' : 'ONLY_ACTIVITY'));
      return notesConnection(item, notes, args, viewer);
    },
    discussions(args: Json) {
      const threads = groupIntoDiscussions(readableNotes(item, viewer));
      return connection(project, threads, args, (notes) => discussionNode(item, notes, viewer));
    },
  };
}

const issueNode = (issue: Issue, viewer: Viewer) => ({
  ...issuableNode(issue, viewer),
  confidential: issue.confidential,
});

function mergeRequestNode(request: MergeRequest, viewer: Viewer) {
  const { project, merged } = observe(request);
  const { site } = project;
  const reviewerNode = ({ user, state }: MergeRequest['reviewers'][number]) => ({
    ...userNode(site, user),
    mergeRequestInteraction: { approved: hasApproved(request, user), reviewState: state.toUpperCase() },
  });
  return {
    ...issuableNode(request, viewer),
    draft: isDraft(request),
    sourceBranch: request.sourceBranch,
    targetBranch: request.targetBranch,
    sourceProjectId: request.source.id,
    targetProjectId: project.id,
    diffHeadSha: reportedHead(request),
    diffRefs: refsNode(request.versions.at(-1)),
    conflicts: () => readMergeability(request, false) === 'cannot_be_merged',
    commitCount: () => commitsOf(request, reportedHead(request)).length,
    mergedAt: seconds(merged?.at),
    mergeUser: userNode(site, merged?.by),
    mergeCommitSha: merged?.commit,
    approvedBy: (args: Json) => connection(project, request.approvals, args, ({ user }) => userNode(site, user)),
    reviewers: (args: Json) => connection(project, request.reviewers, args, reviewerNode),
  };
}

function filtersOf(args: Json): Filters {
  return {
    state: args.state ?? undefined,
    iids: args.iids?.map(Number),
    labels: args.labelName ?? args.labels ?? undefined,
    search: args.search,
    confidential: args.confidential ?? undefined,
    author_username: args.authorUsername ?? undefined,
    created_after: parseTime(args.createdAfter),
    created_before: parseTime(args.createdBefore),
    updated_after: parseTime(args.updatedAfter),
    updated_before: parseTime(args.updatedBefore),
    order_by: args.sort?.startsWith('UPDATED') ? 'updated_at' : 'created_at',
    sort: args.sort?.endsWith('ASC') ? 'asc' : 'desc',
  };
}

function selectMergeRequests({ mergeRequests }: Project, viewer: Viewer, args: Json): MergeRequest[] {
  // Here an empty list matches nothing, while in REST it matches everything.
  if (Object.values(args).some((value) => Array.isArray(value) && value.length === 0)) return [];
  const span = [parseTime(args.mergedAfter), parseTime(args.mergedBefore)];
  return selectItems(mergeRequests, viewer, filtersOf(args)).filter(
    (request) =>
      (args.sourceBranches?.includes(request.sourceBranch) ?? true) &&
      (args.targetBranches?.includes(request.targetBranch) ?? true) &&
      (args.draft ?? isDraft(request)) === isDraft(request) &&
      (!span.some(Boolean) || isWithin(request.merged?.at ?? '', ...span)),
  );
}

function projectNode(project: Project, viewer: Viewer) {
  const find = <Item extends Issuable>(items: Item[], iid: string) =>
    items.filter((item) => `${item.iid}` === iid && canRead(item, viewer));
  return {
    id: globalId('Project', project.id),
    fullPath: project.path,
    visibility: project.settings.visibility,
    webUrl: project.url,
    issue: ({ iid }: Json) => find(project.issues, iid).map((issue) => issueNode(issue, viewer))[0],
    issues: (args: Json) =>
      connection(project, selectItems(project.issues, viewer, filtersOf(args)), args, (issue) =>
        issueNode(issue, viewer),
      ),
    mergeRequest: ({ iid }: Json) =>
      find(project.mergeRequests, iid).map((request) => mergeRequestNode(request, viewer))[0],
    mergeRequests: (args: Json) =>
      connection(project, selectMergeRequests(project, viewer, args), args, (request) =>
        mergeRequestNode(request, viewer),
      ),
  };
}

/** What does not exist, or may not be read, is null. */
export function queryRoot(site: Site, viewer: Viewer) {
  return {
    currentUser: () => userNode(site, viewer),

    /** Only an administrator is shown blocked users. */
    users(args: Json) {
      const users = [...site.users.values()].filter(
        ({ id, state }) => state === 'active' && (args.ids?.includes(globalId('User', id)) ?? true),
      );
      const whole = { settings: { maxPerPage: 100 } } as Project;
      return connection(whole, users, args, ({ username }) => userNode(site, username));
    },

    project({ fullPath }: Json) {
      const project = /^\d+$/.test(fullPath) ? undefined : findProject(site, fullPath);
      return project && canSee(project, viewer) ? projectNode(project, viewer) : null;
    },

    /** `Note` in the id finds a note of any type. */
    note({ id }: Json) {
      const [, type, number] = /^gid:\/\/gitlab\/(Note|DiffNote|DiscussionNote)\/(\d+)$/.exec(id) ?? [];
      if (!type) throw new Error(`"${id}" is not a valid Global ID of a note`);
      for (const item of site.projects.flatMap(({ issues, mergeRequests }) => [...issues, ...mergeRequests])) {
        const note = readableNotes(item, viewer).find(
          (each) => `${each.id}` === number && ['Note', each.type].includes(type),
        );
        if (note && canRead(item, viewer)) return noteNode(item, note, viewer);
      }
      return null;
    },
  };
}
