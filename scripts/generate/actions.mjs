// The reference of the workflows and actions in docs/actions.md, as Markdown.

const KINDS = { inputs: 'Inputs', secrets: 'Secrets', outputs: 'Outputs' };

const code = (value) => `\`${value}\``;

/** The page's own text explains these once: the default token, and the inputs that take another action's `result`. */
const DEFAULT_TOKEN = /^\$\{\{ github\.token \}\}$/;
const takesResult = (name, { description }) => description.startsWith(`The \`result\` output of ${code(name)}.`);

function listItem(name, { description, required, default: value }) {
  const hasDefault = value !== undefined && !DEFAULT_TOKEN.test(value);
  const note = required ? ' (required)' : hasDefault ? ` (default ${code(value)})` : '';
  return `- ${code(name)}${note}: ${description.trim().replace(/\s*\n\s*/g, ' ')}`;
}

/** The inputs, secrets and outputs of one workflow or action. */
function fieldsOf(path, definition) {
  return Object.keys(KINDS).flatMap((kind) =>
    Object.entries(definition[kind] ?? {}).map(([name, field]) => {
      if (!field?.description) throw new Error(`${path} does not describe "${name}".`);
      return { kind, name, item: listItem(name, field), isResult: takesResult(name, field) };
    }),
  );
}

/** The fields that several sections describe identically. Each action's `github-token` stays beside the action. */
function sharedFields(sections) {
  const fields = sections
    .flatMap(({ fields }) => fields)
    .filter(({ name, isResult }) => !isResult && name !== 'github-token');
  const repeated = fields.filter((field) => fields.some((other) => other !== field && other.item === field.item));
  // A section refers to a shared field by its name alone, so only one description of a name can be shared.
  return repeated.filter((field) => repeated.find(({ name }) => name === field.name) === field);
}

function fieldList(title, fields, shared) {
  if (fields.length === 0) return [];
  const isExplained = ({ item, isResult }) => isResult || shared.some((field) => field.item === item);
  const names = fields.filter(isExplained).map(({ name }) => code(name));
  const items = fields.filter((field) => !isExplained(field)).map(({ item }) => item);
  if (items.length === 0) return [`**${title}:** ${names.join(', ')}.`];
  return [
    [`**${title}:**`, ...names.map((name) => `${name},`), ...(names.length > 0 ? ['and:'] : [])].join(' '),
    items.join('\n'),
  ];
}

function workflowSections(workflows) {
  return [...workflows]
    .filter(([path, { on }]) => Object.hasOwn(Object(on), 'workflow_call') && !path.endsWith('-keyless.yml'))
    .map(([path, { on }]) => {
      const keyless = path.replace(/\.yml$/, '-keyless.yml');
      return {
        heading: `Workflow ${code(path.split('/').at(-1))}`,
        text: `[${code(path)}](../${path})${workflows.has(keyless) ? ` also has a [keyless version](../${keyless}).` : ''}`,
        fields: fieldsOf(path, on.workflow_call ?? {}),
      };
    });
}

function actionSections(actions) {
  return [...actions].map(([path, action]) => ({
    heading: path === 'action.yml' ? 'The root action' : code(path.replace('/action.yml', '')),
    text: action.description,
    fields: fieldsOf(path, action),
  }));
}

/** Both arguments map a file's path to its parsed YAML. */
export function actionsReference(workflows, actions) {
  const sections = [...workflowSections(workflows), ...actionSections(actions)];
  const shared = sharedFields(sections);
  const sharedList = (...kinds) => shared.flatMap(({ kind, item }) => (kinds.includes(kind) ? item : [])).join('\n');
  return [
    '## Shared inputs and secrets',
    sharedList('inputs', 'secrets'),
    '## Shared outputs',
    sharedList('outputs'),
    ...sections.flatMap(({ heading, text, fields }) => [
      `## ${heading}`,
      text,
      ...Object.entries(KINDS).flatMap(([kind, title]) =>
        fieldList(
          title,
          fields.filter((field) => field.kind === kind),
          shared,
        ),
      ),
    ]),
  ].join('\n\n');
}
