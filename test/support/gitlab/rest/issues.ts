import { z } from 'zod';
import { canAdminister, canRead, hasRole } from '../model/access.ts';
import { linkIssues, openIssue } from '../model/issuables.ts';
import { observe } from '../model/merge-requests.ts';
import { closingIssues } from '../model/merging.ts';
import type { Issue, MergeRequest } from '../model/records.ts';
import { found, Refusal } from '../model/refusal.ts';
import { selectItems } from '../model/search.ts';
import { findProject } from '../model/state.ts';
import { basicMergeRequestView, issueView, mergeRequestView } from '../views/issuables.ts';
import { changes, fields, filters, setMetadata, update } from './issuables.ts';
import { flag, integer, text } from './parameters.ts';
import { type Call, issueOf, optional, route } from './route.ts';

const BASE = '/projects/:id/issues';
const confidential = flag.optional();

const listParameters = { ...filters, confidential, ...optional({ state: z.enum(['opened', 'closed', 'all']) }) };

const linkParameters = {
  target_project_id: z.union([integer, text]),
  target_issue_iid: integer,
  link_type: z.enum(['relates_to', 'blocks', 'is_blocked_by']).default('relates_to'),
};

/** Those that mention the issue, from any project. */
function mentioning(call: Call): MergeRequest[] {
  return issueOf(call)
    .notes.map(({ source }) => source)
    .filter((source) => typeof source === 'object' && source.kind === 'merge request')
    .filter((request) => canRead(request, call.user));
}

export const issueRoutes = [
  route(`GET ${BASE}`, { anybody: true, needs: 'issues', paged: true, params: listParameters }, (call) =>
    call.page(selectItems(call.project.issues, call.user, call.params)).map(issueView),
  ),

  route(`GET ${BASE}/:iid`, { anybody: true }, (call) => issueView(issueOf(call))),

  route(`POST ${BASE}`, { needs: 'issues', params: { title: text, ...fields, confidential } }, (call) => {
    const issue = openIssue(call.project, call.user, call.params);
    // A command in the description may have set labels already.
    const { labels = [], add_labels = [], ...params } = call.params;
    setMetadata(issue, { ...call, params: { ...params, add_labels: [...labels, ...add_labels] } });
    return issueView(issue);
  }),

  route(`PUT ${BASE}/:iid`, { params: { ...changes, confidential } }, (call) => {
    const issue = issueOf(call);
    update(issue, call);
    if (canAdminister(issue, call.user)) issue.confidential = call.params.confidential ?? issue.confidential;
    return issueView(issue);
  }),

  route(`GET ${BASE}/:iid/related_merge_requests`, { anybody: true, paged: true }, (call) =>
    call.page(mentioning(call)).map((request) => mergeRequestView(observe(request), call.user)),
  ),

  route(`GET ${BASE}/:iid/closed_by`, { anybody: true, paged: true }, (call) => {
    const issue = issueOf(call);
    const requests = call.project.mergeRequests.filter(
      (each) => canRead(each, call.user) && closingIssues(each).includes(issue),
    );
    return call.page(requests).map((request) => basicMergeRequestView(observe(request)));
  }),

  /** It has no pages. `link_type` is what this issue is to the listed one. */
  route(`GET ${BASE}/:iid/links`, {}, (call) => {
    const issue = issueOf(call);
    return call.site.links.flatMap(({ id, source, target, type, createdAt }) => {
      const other = source === issue ? target : target === issue && source;
      if (!other || !canRead(other, call.user)) return [];
      const link_type = type === 'blocks' && target === issue ? 'is_blocked_by' : type;
      return {
        ...issueView(other),
        issue_link_id: id,
        link_type,
        link_created_at: createdAt,
        link_updated_at: createdAt,
      };
    });
  }),

  route(`POST ${BASE}/:iid/links`, { params: linkParameters }, (call) => {
    const { site, project, user, params } = call;
    const issue = issueOf(call);
    const there = found(findProject(site, params.target_project_id), 'Project');
    const other = issueOf({ ...call, project: there, path: { iid: `${params.target_issue_iid}` } });
    if (![issue, other].every((each: Issue) => hasRole(each.project, user, 'guest')))
      throw new Refusal(403, "Couldn't link issues. You must have at least the Guest role in both projects.");
    if (params.link_type !== 'relates_to' && project.settings.tier === 'free')
      throw new Refusal(403, 'Blocked issues not available for current license');
    const link = linkIssues(issue, other, user, params.link_type);
    if (!link) throw new Refusal(409, 'Issue(s) already assigned');
    return { source_issue: issueView(link.source), target_issue: issueView(link.target), link_type: link.type };
  }),
];
