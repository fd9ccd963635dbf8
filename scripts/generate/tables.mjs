// The table of settings in docs/configuration.md, as Markdown.
import { longForm } from './schema.mjs';

const code = (value) => `\`${value}\``;
const cell = (text) =>
  text
    .trim()
    .replace(/\s*\n\s*/g, ' ')
    .replaceAll('|', '\\|');

function table(heads, rows) {
  return [heads, heads.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

function limitsOf(node, meaning) {
  const { enum: values, minimum, maximum, maxItems } = longForm(node);
  if (values?.slice(1).some((value) => !meaning.includes(code(value)))) return `One of ${values.map(code).join(', ')}.`;
  // zod gives this maximum to every integer that has none.
  if (maximum === Number.MAX_SAFE_INTEGER) return `At least ${minimum}.`;
  if (maximum !== undefined) return `From ${minimum} to ${maximum}.`;
  return maxItems ? `At most ${maxItems}.` : '';
}

const valuesOf = (initial = []) => (initial.constructor === Object ? Object.values(initial) : [initial].flat());

export function settingsTable(settings) {
  const rows = settings.map(({ key, node, initial, meaning, otherwise }) => [
    code(key),
    valuesOf(initial).map(code).join(', ') || otherwise || 'none',
    `${meaning} ${limitsOf(node, meaning)}`,
  ]);
  return table(['Key', 'Default', 'Meaning'], rows);
}
