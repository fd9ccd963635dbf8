import { z } from 'zod';
import { jsonReply } from '../../forge/http.ts';
import { canRead, canReadCode, readableNotes, requireRole } from '../model/access.ts';
import { type Issuable, LEVELS, type Role } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import { containsWords, selectItems } from '../model/search.ts';
import type { Project } from '../model/state.ts';
import { addUpload, uploadReply } from '../model/uploads.ts';
import { basicMergeRequestView, issueView } from '../views/issuables.ts';
import { noteView } from '../views/notes.ts';
import { projectView } from '../views/projects.ts';
import { flag, text } from './parameters.ts';
import { listTree } from './repository.ts';
import { Answer, type Call, optional, route } from './route.ts';

const VERSION = { version: '19.4.0-ee', revision: '0a1b2c3d4e5', enterprise: true };

const LEVEL_NAMES: Partial<Record<Role, string>> = { none: 'No one', developer: 'Developers + Maintainers' };

function protectedBranches({ project, user }: Call) {
  requireRole(project, user, 'maintainer');
  const levels = (role: Role) => [
    { access_level: LEVELS[role], access_level_description: LEVEL_NAMES[role] ?? 'Maintainers' },
  ];
  return Object.entries(project.settings.protectedBranches).map(([name, { push, merge, allowForcePush = false }]) => ({
    id: project.site.idOf(`protected ${name}`),
    name,
    push_access_levels: levels(push),
    merge_access_levels: levels(merge),
    allow_force_push: allowForcePush,
  }));
}

/** The Markdown files directly in the folder, on the default branch. */
function templatesOf(project: Project, folder: string) {
  const head = project.git.branch(project.defaultBranch) as string;
  return listTree(project, head, `.gitlab/${folder}`, false)
    .filter(({ type, name }) => type === 'blob' && name.endsWith('.md'))
    .map(({ name, path }) => ({ name: name.slice(0, -3), content: () => `${project.git.read(head, path)}` }));
}

const templateRoutes = (type: string, folder: string) => [
  route(`GET /projects/:id/templates/${type}`, { paged: true, anybody: true, needs: 'code' }, ({ project, page }) =>
    page(templatesOf(project, folder)).map(({ name }) => ({ key: name, name })),
  ),
  route(`GET /projects/:id/templates/${type}/:name`, { anybody: true, needs: 'code' }, ({ project, path }) => {
    const { name, content } = found(
      templatesOf(project, folder).find((each) => each.name === path.name),
      'Template',
    );
    return { name, content: content() };
  }),
];

const searchParameters = {
  search_type: z.literal('basic').optional(),
  scope: z.enum(['issues', 'merge_requests', 'notes']),
  search: text,
  ...optional({ state: z.enum(['all', 'opened', 'closed', 'merged']), confidential: flag }),
};

export const projectRoutes = [
  route('GET /version', {}, () => VERSION),
  route('GET /metadata', {}, () => VERSION),

  route('GET /projects/:id', { anybody: true }, ({ project, user }) => projectView(project, user)),

  route('GET /projects/:id/protected_branches', { paged: true }, (call) => call.page(protectedBranches(call))),
  route('GET /projects/:id/protected_branches/:name', {}, (call) =>
    found(protectedBranches(call).find(({ name }) => name === call.path.name)),
  ),

  route('GET /projects/:id/push_rule', {}, ({ project, user }) => {
    requireRole(project, user, 'maintainer');
    found(project.settings.tier === 'premium');
    return new Answer(jsonReply(200, project.settings.pushRule));
  }),

  ...templateRoutes('merge_requests', 'merge_request_templates'),
  ...templateRoutes('issues', 'issue_templates'),

  route('GET /projects/:id/search', { paged: true, params: searchParameters }, ({ project, user, params, page }) => {
    if (params.scope === 'issues') return page(selectItems(project.issues, user, params)).map(issueView);
    const requests = canReadCode(project, user) ? project.mergeRequests : [];
    if (params.scope === 'merge_requests')
      return page(selectItems(requests, user, params)).map((request) => basicMergeRequestView(request));
    const matches = ([...project.issues, ...requests] as Issuable[])
      .filter((item) => canRead(item, user))
      .flatMap((item) => readableNotes(item, user).map((note) => ({ item, note })))
      .filter(({ note }) => !note.system && containsWords(note.body, params.search));
    return page(matches.sort((a, b) => b.note.id - a.note.id)).map(({ item, note }) => noteView(item, note));
  }),

  route('POST /projects/:id/uploads', { params: { file: z.file() } }, async ({ project, params: { file } }) =>
    addUpload(project, file.name, Buffer.from(await file.arrayBuffer())),
  ),

  route('GET /projects/:id/uploads/:secret/:filename', { anybody: true }, ({ project, path }) => {
    return new Answer(found(uploadReply(project, `${path.secret}/${path.filename}`)));
  }),
];
