// What issues and merge requests have in common: reading one, and its labels.
import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import type { Thread } from '../../core/thread.js';
import type { Labels } from '../labels.js';
import type { Issue } from '../threads.js';
import { type Api, Done, Text } from './api.js';
import { ignoreStatus, ROLE_REMEDY } from './errors.js';
import { strikeInapplicableTasks } from './markdown.js';
import { User } from './people.js';
import { hasMembersOnlyIssues, type Project, settingRemedy } from './project.js';
import type { Client } from './transport.js';

export const Issuable = z.object({
  iid: z.int(),
  title: z.string(),
  description: Text,
  state: z.string(),
  labels: z.array(z.string()),
  author: User.nullable(),
  imported: z.boolean().optional(),
  web_url: z.url(),
  confidential: z.boolean().nullish(),
});
export type Issuable = z.infer<typeof Issuable>;

const Label = z.object({ name: z.string() });

/** Only these prefixes make a merge request a draft. There is no flag to set. */
export const withoutDraftPrefix = (title: string): string =>
  title.replace(/^\s*(?:(?:draft:|\[draft\]|\(draft\))\s*)+/i, '');

/** A merge request is `locked` for a moment while it is being merged. */
export const isOpen = ({ state }: Issuable): boolean => state === 'opened' || state === 'locked';

export function toIssue(project: Project, kind: Thread['kind'], reply: Issuable): Issue {
  const isConfidential = kind === 'issue' && (reply.confidential || hasMembersOnlyIssues(project));
  return {
    kind,
    number: reply.iid,
    title: kind === 'pull' ? withoutDraftPrefix(reply.title) : reply.title,
    body: kind === 'issue' ? strikeInapplicableTasks(reply.description) : reply.description,
    open: isOpen(reply),
    labels: reply.labels,
    ...(isConfidential && { confidential: true }),
  };
}

export const showThread = (gitlab: Client, projectId: number, { kind, number }: Thread): Promise<unknown> =>
  kind === 'issue' ? gitlab.Issues.show(number, { projectId }) : gitlab.MergeRequests.show(projectId, number);

export async function readIssue(api: Api, thread: Thread): Promise<Issue> {
  const project = await api.readProject();
  const request = api.call(Issuable, (gitlab, id) => showThread(gitlab, id, thread));
  const reply = await ignoreStatus([404], request);
  if (reply) return toIssue(project, thread.kind, reply);
  const [name, route, other] =
    thread.kind === 'issue'
      ? ['issue', 'issues', "A merge request's number is written as `!7`."]
      : ['merge request', 'merge_requests', "An issue's number is written without `!`."];
  throw new Stop(
    'usage',
    `${project.path_with_namespace} has no ${name} ${thread.number} that this token can see.`,
    settingRemedy(project, `GET projects/${project.id}/${route}`) ?? `Check the number and the project. ${other}`,
  );
}

export function gitlabLabels(api: Api): Labels {
  const existing = new Set<string>();

  /** A name with a comma would set two other labels. */
  function isUsable(name: string): boolean {
    if (name.includes(','))
      api.warn(`GitLab takes no comma in a label, so "${name}" is not used. Rename it under \`labels\`.`);
    return !name.includes(',');
  }

  return {
    async set({ kind, number }, name, present) {
      if (!isUsable(name)) return;

      const change = present ? { addLabels: name } : { removeLabels: name };
      const { labels } = await api.call(Issuable, (gitlab, project) =>
        (kind === 'issue' ? gitlab.Issues : gitlab.MergeRequests).edit(project, number, change),
      );
      // Without the role, the change is ignored and the reply is still 200.
      if (labels.includes(name) !== present) api.warn(`GitLab did not change the label "${name}". ${ROLE_REMEDY}`);
    },
    // The mark is for a workflow's conditions, and no workflow of ours runs on GitLab.
    async ensure(name, { color, description }) {
      if (!isUsable(name)) return false;
      const isListed = async (): Promise<boolean> =>
        (
          await api.list(Label, (gitlab, project, page) => gitlab.ProjectLabels.all(project, { search: name, ...page }))
        ).some((label) => label.name === name);
      if (!existing.has(name) && !(await isListed())) {
        const request = api.call(Done, (gitlab, project) =>
          gitlab.ProjectLabels.create(project, name, `#${color}`, { description }),
        );
        // 409: it has been made meanwhile.
        if (
          !(await ignoreStatus(
            [403],
            ignoreStatus([409], request).then(() => true),
          ))
        ) {
          api.warn(`GitLab did not let this token create the label "${name}". ${ROLE_REMEDY}`);
          return false;
        }
      }
      existing.add(name);
      return true;
    },
  };
}
