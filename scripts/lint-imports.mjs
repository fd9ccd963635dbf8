// Checks the imports of src/ against the rules in docs/architecture.md. The argument is another source folder.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseSync, Visitor } from 'rolldown/utils';

/** From top to bottom. Folders on one line do not import each other. */
const LAYERS = [
  ['index.ts'],
  ['action', 'cli'],
  ['stages'],
  ['features'],
  ['state'],
  ['context'],
  ['render'],
  ['agent', 'forge'],
  ['workspace'],
  ['core'],
  ['text'],
];

/** What only some folders may import. */
const RESTRICTED = [
  { target: /^forge\/github\//, to: /^(forge|action|cli|features\/doctor)\// },
  { target: /^(@anthropic-ai\/(?!sandbox-runtime)|openai\b)/, to: /^(agent|cli\/demo)\// },
];

const source = process.argv[2] ?? fileURLToPath(new URL('../src', import.meta.url));
const layerOf = (file) => LAYERS.findIndex((folders) => folders.includes(file.split('/')[0]));
/** The job or feature that a file belongs to. */
const partOf = (file) => /^(stages|features)\/[^/]+\//.exec(file)?.[0];

/** Each import as a package's name, or as a path below the source folder. */
function importsOf(file) {
  const found = [];
  const add = (node) => {
    const name = node.source?.value;
    if (typeof name !== 'string') return;
    const isOwn = name.startsWith('.');
    const target = isOwn ? join(dirname(file), name).replace(/\.js$/, '.ts') : name;
    found.push({ target, isOwn, isTypeOnly: (node.importKind ?? node.exportKind) === 'type' });
  };
  const kinds = ['ImportDeclaration', 'ImportExpression', 'ExportNamedDeclaration', 'ExportAllDeclaration'];
  const addType = (node) => add({ source: node.source, importKind: 'type' });
  const { program } = parseSync(file, readFileSync(join(source, file), 'utf8'));
  new Visitor({ ...Object.fromEntries(kinds.map((kind) => [kind, add])), TSImportType: addType }).visit(program);
  return found;
}

function brokenRule(file, { target, isOwn }) {
  if (RESTRICTED.some((rule) => rule.target.test(target) && !rule.to.test(file))) return 'it is not for this folder';
  if (!isOwn) return undefined;
  const [from, to] = [layerOf(file), layerOf(target)];
  if (to < from) return 'imports must point down';
  if (to > from) return undefined;
  if (file.split('/')[0] !== target.split('/')[0]) return 'these two folders do not import each other';
  if (partOf(file) && partOf(target) && partOf(file) !== partOf(target)) return 'move what both need to a lower layer';
  return undefined;
}

function cyclesIn(graph) {
  const cycles = [];
  const done = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file]);
    if (trail.includes(file) || done.has(file)) return;
    for (const { target, isOwn, isTypeOnly } of graph.get(file) ?? []) {
      if (isOwn && !isTypeOnly) visit(target, [...trail, file]);
    }
    done.add(file);
  };
  for (const file of graph.keys()) visit(file, []);
  return cycles;
}

const files = readdirSync(source, { recursive: true }).filter((name) => name.endsWith('.ts'));
const graph = new Map(files.sort().map((file) => [file, importsOf(file)]));
const problems = [
  ...files.filter((file) => layerOf(file) < 0).map((file) => `${file} is in no layer.`),
  ...[...graph].flatMap(([file, imports]) =>
    imports.flatMap((entry) => {
      const rule = brokenRule(file, entry);
      return rule ? `${file} imports ${entry.target}: ${rule}.` : [];
    }),
  ),
  ...cyclesIn(graph).map((cycle) => `Import cycle: ${cycle.join(' -> ')}`),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
