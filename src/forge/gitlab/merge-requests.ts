import { z } from 'zod';
import { readUntilFresh } from '../../core/clock.js';
import { ObjectId } from '../../core/digest.js';
import { Stop } from '../../core/stop.js';
import { cutEnd } from '../../text/cut.js';
import type { Code } from '../code.js';
import type { Syntax } from '../conventions.js';
import type { Pull, Pulls } from '../pulls.js';
import type { Api } from './api.js';
import { defuseDescription, defuseTitle } from './defuse.js';
import { GitLabError, ignoreStatus } from './errors.js';
import { Issuable, isOpen, withoutDraftPrefix } from './issues.js';
import { type GitLabPeople, User } from './people.js';

const DRAFT = 'Draft: ';
const MAX_TITLE = 255;
/** While GitLab is working out the diff or looking for conflicts, `has_conflicts` means nothing and `sha` may be old. */
const UNSETTLED = /^(?:preparing|unchecked|checking|cannot_be_merged_recheck)/;

export const MergeRequest = Issuable.extend({
  draft: z.boolean(),
  sha: ObjectId.nullable(),
  source_branch: z.string(),
  target_branch: z.string(),
  /** Null if the fork has been deleted. */
  source_project_id: z.int().nullable(),
  target_project_id: z.int(),
  created_at: z.string(),
  has_conflicts: z.boolean().default(false),
  merge_status: z.string().default(''),
  detailed_merge_status: z.string().default(''),
  reviewers: z.array(User).nullish(),
  /** Missing from lists, and empty until the first diff has been worked out. */
  diff_refs: z.object({ base_sha: ObjectId, start_sha: ObjectId, head_sha: ObjectId }).nullish().catch(null),
});
export type MergeRequest = z.infer<typeof MergeRequest>;

export const isFork = (reply: MergeRequest): boolean => reply.source_project_id !== reply.target_project_id;

/** Another tracker's issue has only its key, as `id`. */
const ClosedIssue = z.object({
  id: z.union([z.int(), z.string()]),
  iid: z.int().optional(),
  web_url: z.string().optional(),
});

const isUnsettled = ({ state, sha, merge_status, detailed_merge_status }: MergeRequest): boolean =>
  state === 'locked' ||
  (state === 'opened' && (!sha || UNSETTLED.test(merge_status) || UNSETTLED.test(detailed_merge_status)));

/** `has_conflicts` is also set for a branch with no commits of its own. */
const isConflicted = (reply: MergeRequest): boolean =>
  reply.has_conflicts && !isUnsettled(reply) && reply.diff_refs?.base_sha !== reply.sha;

export const readMergeRequest = (api: Api, number: number): Promise<MergeRequest> =>
  api.call(MergeRequest, (gitlab, project) => gitlab.MergeRequests.show(project, number));

const draftTitle = (title: string): string => DRAFT + cutEnd(withoutDraftPrefix(title), MAX_TITLE - DRAFT.length);

interface Dependencies {
  people: GitLabPeople;
  code: Code;
  syntax: Syntax;
}

export function gitlabMergeRequests(
  api: Api,
  { people, code, syntax }: Dependencies,
): Omit<Pulls, 'readPullState' | 'listReviews' | 'postReview'> {
  const edit = (number: number, change: { title?: string; description?: string; reviewerIds?: number[] }) =>
    api.call(MergeRequest, (gitlab, project) => gitlab.MergeRequests.edit(project, number, change));

  /** Leaves out a merge request that has no head yet, and no branch here that could tell it. */
  async function toPulls(replies: MergeRequest[]): Promise<Pull[]> {
    const authorOf = await people.identify(replies.map(({ author }) => author));
    const pulls: Pull[] = [];
    for (const reply of replies) {
      const head = reply.sha ?? (isFork(reply) ? undefined : await code.readBranchHead(reply.source_branch));
      if (!head) continue;
      pulls.push({
        kind: 'pull',
        number: reply.iid,
        url: reply.web_url,
        title: withoutDraftPrefix(reply.title),
        body: reply.description,
        author: authorOf(reply.author, reply.imported),
        state: isOpen(reply) ? 'open' : reply.state === 'merged' ? 'merged' : 'closed',
        draft: reply.draft,
        branch: reply.source_branch,
        head,
        base: reply.target_branch,
        fork: isFork(reply),
        conflicted: isConflicted(reply),
        labels: reply.labels,
      });
    }
    return pulls;
  }

  async function toPull(reply: MergeRequest): Promise<Pull> {
    const [pull] = await toPulls([reply]);
    if (pull) return pull;
    throw new Stop(
      'forge',
      `GitLab shows no commit for merge request ${reply.iid}.`,
      'Push its branch, and try again.',
    );
  }

  /** A fork's branch of the same name matches `source_branch` too. */
  async function list(sourceBranch: string | undefined): Promise<MergeRequest[]> {
    const filter = sourceBranch ? { sourceBranch } : ({ state: 'opened' } as const);
    const all = await api.list(MergeRequest, (gitlab, projectId, page) =>
      gitlab.MergeRequests.all({ projectId, ...filter, ...page }),
    );
    return all
      .filter((reply) => !sourceBranch || (reply.source_branch === sourceBranch && !isFork(reply)))
      .sort((a, b) => b.iid - a.iid);
  }

  /** A team's pattern for titles may hold a closing word. It stays if the description closes the same issues. */
  function closesNoMore(title: string, description: string): boolean {
    const keysOf = (text: string): string[] =>
      syntax.issuesClosedBy(text).map(({ repository = '', number }) => `${repository}#${number}`);
    return keysOf(title).every((key) => keysOf(description).includes(key));
  }

  /** A site may have closing words of its own, which we cannot defuse. GitLab knows what they have matched. */
  async function warnOfOtherClosings({ iid: number, description }: MergeRequest): Promise<void> {
    const request = api.list(ClosedIssue, (gitlab, project, page) =>
      gitlab.MergeRequests.allIssuesClosed(project, number, page),
    );
    const named = syntax.issuesClosedBy(description).map((issue) => issue.number);
    const others = ((await ignoreStatus([403, 404], request)) ?? []).filter(({ iid = 0 }) => !named.includes(iid));
    if (others.length === 0) return;
    const names = others.map(({ id, web_url }) => web_url ?? id).join(', ');
    api.warn(`Merging !${number} would also close ${names}. If it should not, reword its description or commits.`);
  }

  return {
    readPull: async (number) => toPull(await readUntilFresh(() => readMergeRequest(api, number), isUnsettled)),
    listPulls: async (branch) => toPulls(await list(branch)),
    readPullTemplate: async () => (await api.readProject()).merge_requests_template?.trim() || undefined,
    async openPull({ branch, base, title, body }) {
      const description = defuseDescription(body);
      const line = defuseTitle(title, { mayClose: true });
      const safeTitle = draftTitle(defuseTitle(line, { mayClose: closesNoMore(line, description) }));
      const removeSourceBranch = (await api.readProject()).remove_source_branch_after_merge ?? false;
      const find = async () => (await list(branch)).find((reply) => isOpen(reply) && reply.target_branch === base);
      const request = api.create(
        MergeRequest,
        (gitlab, project) =>
          gitlab.MergeRequests.create(project, branch, base, safeTitle, { description, removeSourceBranch }),
        find,
      );
      const reply = await request.catch(async (error: unknown) => {
        const exists = error instanceof GitLabError && error.status === 409;
        return (exists && (await readUntilFresh(find, (found) => !found))) || Promise.reject(error);
      });
      return toPull(reply);
    },
    async editPull(number, body) {
      const { description } = await readMergeRequest(api, number);
      await edit(number, { description: defuseDescription(body, description) });
    },
    async setDraft(number, draft, body) {
      const current = await readMergeRequest(api, number);
      if (current.draft === draft) return;
      if (!draft) await warnOfOtherClosings(current);
      const changed = await edit(number, {
        title: draft ? draftTitle(current.title) : withoutDraftPrefix(current.title),
        ...(body && { description: defuseDescription(body, current.description) }),
      });
      if (changed.draft === draft) return;
      const wanted = draft ? 'a draft' : 'ready';
      throw new Stop('forge', `GitLab did not mark the merge request as ${wanted}.`, 'Do so by hand, or try again.');
    },
    async requestReviews(number, logins) {
      const wanted = new Map<string, number | undefined>();
      for (const login of logins) wanted.set(login, await people.findUserId(login));
      // The list replaces the reviewers. Those who are there come first, since the free tier keeps only the first.
      const idsOf = ({ reviewers }: MergeRequest): number[] => (reviewers ?? []).map(({ id }) => id);
      let present = idsOf(await readMergeRequest(api, number));
      const reviewerIds = [...new Set([...present, ...wanted.values()])].flatMap((id) => id ?? []);
      if (reviewerIds.length > present.length) present = idsOf(await edit(number, { reviewerIds }));
      return logins.filter((login) => !present.some((id) => id === wanted.get(login)));
    },
  };
}
