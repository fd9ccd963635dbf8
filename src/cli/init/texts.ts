import { Document, isMap, isNode, isScalar, type Node, parseDocument, stringify } from 'yaml';
import type { Vendor } from '../../core/config/models.js';
import type { Caller } from '../../forge/github/caller-workflow.js';
import { collapseWhitespace } from '../../text/whitespace.js';
import type { Source } from './source.js';
import type { Tooling } from './steps/index.js';

/** The three files, as text. */

const STYLE = { lineWidth: 0, flowCollectionPadding: false };

function flowList(items: string[]): string {
  const oneLine = { ...STYLE, collectionStyle: 'flow', blockQuote: false, doubleQuotedAsJSON: true } as const;
  return stringify(items, oneLine).trim();
}

/** The example passes only Anthropic's key, since an organization's secret would otherwise add a vendor unasked. */
function withVendorKeys(text: string, vendors: Vendor[]): string {
  if (!vendors.includes('openai')) return text;
  const withOpenAi = text.replace(/# (openai-api-key: .*?\}\}).*/, '$1');
  return vendors.includes('anthropic') ? withOpenAi : withOpenAi.replace('anthropic-api-key:', '# $&');
}

/** The example with only the spans that differ replaced, so that it keeps its comments and whatever it gains. */
export function callerText(
  { workflow, job }: Caller,
  wanted: { source: Source; ci: string[]; branches: string[] | undefined; vendors: Vendor[] },
): string {
  const { text } = workflow;
  const document = parseDocument(text);
  const edits: [from: number, to: number, text: string][] = [];
  const replace = (path: string[], items: string[]): void => {
    const node = document.getIn(['on', 'workflow_run', ...path], true);
    if (isNode(node) && node.range) edits.push([node.range[0], node.range[1], flowList(items)]);
  };
  const triggers = document.get('on');
  const waking = isMap(triggers) ? triggers.items.find(({ key }) => `${key}` === 'workflow_run') : undefined;
  if (wanted.ci.length > 0) {
    replace(['workflows'], wanted.ci);
    if (wanted.branches) replace(['branches'], wanted.branches);
  } else if (waking) {
    // GitHub refuses the trigger with no workflow named.
    const [from, to] = [(waking.key as Node).range?.[0] ?? 0, (waking.value as Node).range?.[2] ?? 0];
    edits.push([text.lastIndexOf('\n', from) + 1, to, '']);
  }
  const edited = edits
    .sort(([a], [b]) => b - a)
    .reduce((rest, [from, to, words]) => rest.slice(0, from) + words + rest.slice(to), text);

  const { repository, ref } = wanted.source;
  const [, placeholder] = /^([^/]+\/[^/]+)\//.exec(job.uses ?? '') ?? [];
  return withVendorKeys(edited, wanted.vendors).replace(
    new RegExp(`${placeholder}(/[^@\\s]+)@(\\S+)`, 'g'),
    (_whole, path: string, shown: string) => `${repository}${path}@${ref ?? shown}`,
  );
}

/** A comment for the value at a path. */
export type Comment = [path: (string | number)[], text: string];

/** YAML with each comment on the line above its entry. */
function commented(document: Document, comments: Comment[]): string {
  for (const [path, text] of comments) {
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
      : document.getIn(path, true);
    if (isNode(node)) node.commentBefore = ` ${collapseWhitespace(text)}`;
  }
  return document.toString(STYLE);
}

export function configText(settings: object, comments: Comment[]): string {
  const document = new Document(settings, { aliasDuplicateObjects: false });
  document.commentBefore = ' Every setting is optional. `fix-issue doctor` tries these.';
  return commented(document, comments);
}

export function setupActionText(steps: Tooling['tools']): string {
  const document = new Document(
    {
      name: 'Setup for fix-issue',
      description: 'What the checks need. It runs from the default branch, outside the sandbox.',
      runs: {
        using: 'composite',
        steps: steps.map((step) =>
          'uses' in step
            ? { uses: step.uses, ...(Object.keys(step.with).length > 0 && { with: step.with }) }
            : { name: step.name, shell: 'bash', run: step.run },
        ),
      },
    },
    { aliasDuplicateObjects: false },
  );
  for (const [index, step] of steps.entries()) {
    const uses = document.getIn(['runs', 'steps', index, 'uses'], true);
    if (isScalar(uses) && 'uses' in step && step.release) uses.comment = ` ${step.release}`;
  }
  return commented(
    document,
    steps.map(({ origin }, index) => [['runs', 'steps', index], `From ${origin}.`]),
  );
}
