// Labels, and the events that tell who changed the labels or the state of an issue or a merge request.
import { requireRole } from '../model/access.ts';
import { createLabel, findLabel } from '../model/issuables.ts';
import type { Label } from '../model/records.ts';
import { found, Refusal } from '../model/refusal.ts';
import { containsWords } from '../model/search.ts';
import { typeName } from '../views/notes.ts';
import { userView } from '../views/people.ts';
import { labelView } from '../views/projects.ts';
import { flag, text } from './parameters.ts';
import { type Call, forBothKinds, optional, route } from './route.ts';

const view = (label: Label) => ({
  ...labelView(label),
  subscribed: false,
  priority: null,
  is_project_label: !label.inherited,
});

function labelOf({ project, path }: Call): Label {
  return found(
    project.labels.find(({ id, name }) => [`${id}`, name].includes(path.name ?? '')),
    'Label',
  );
}

/** GitLab also takes the names of CSS colours. The `#` is needed. */
function checkColor(color: string | undefined): void {
  if (color !== undefined && !/^#([\da-f]{3}){1,2}$/i.test(color))
    throw new Refusal(400, { color: ['must be a valid color code'] });
}

export const labelRoutes = [
  route(
    'GET /projects/:id/labels',
    { paged: true, params: optional({ search: text, include_ancestor_groups: flag }) },
    ({ project, params: { search, include_ancestor_groups = true }, page }) => {
      const labels = project.labels
        .filter(({ inherited }) => include_ancestor_groups || !inherited)
        .filter(({ name, description }) => !search || containsWords(`${name}\n${description ?? ''}`, search));
      return page(labels.sort((a, b) => a.name.localeCompare(b.name))).map(view);
    },
  ),

  route('GET /projects/:id/labels/:name', {}, (call) => view(labelOf(call))),

  route(
    'POST /projects/:id/labels',
    { params: { name: text, color: text, description: text.optional() } },
    ({ project, user, params: { name, ...fields } }) => {
      requireRole(project, user, 'planner');
      if (findLabel(project, name)) throw new Refusal(409, 'Label already exists');
      if (!/^[^,]{1,255}$/.test(name)) throw new Refusal(400, { title: ['is invalid'] });
      checkColor(fields.color);
      return view(createLabel(project, name, fields));
    },
  ),

  route('PUT /projects/:id/labels/:name', { params: optional({ color: text, description: text }) }, (call) => {
    requireRole(call.project, call.user, 'planner');
    const label = labelOf(call);
    found(!label.inherited, 'Label');
    checkColor(call.params.color);
    return view(Object.assign(label, call.params));
  }),

  // Unlike notes, events are oldest first, and cannot be sorted.
  ...forBothKinds((base, itemOf) => {
    const eventView = (call: Call, { id, user, createdAt }: { id: number; user: string; createdAt: string }) => {
      const item = itemOf(call);
      return {
        id,
        user: userView(call.site, user),
        created_at: createdAt,
        resource_type: typeName(item),
        resource_id: item.id,
      };
    };
    return [
      route(`GET ${base}/resource_label_events`, { paged: true }, (call) =>
        call.page(itemOf(call).labelEvents).map((event) => {
          const label = findLabel(call.project, event.label);
          return { ...eventView(call, event), label: label ? labelView(label) : null, action: event.action };
        }),
      ),
      route(`GET ${base}/resource_state_events`, { paged: true }, (call) =>
        call.page(itemOf(call).stateEvents).map((event) => ({ ...eventView(call, event), state: event.state })),
      ),
    ];
  }),
];
