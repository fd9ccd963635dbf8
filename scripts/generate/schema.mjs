// The configuration's JSON Schema: zod's own, with the short forms, the defaults and the manual's descriptions.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { Config, SHORT_FORMS } from '../../src/core/config/config.ts';
import { BUILT_IN_LENSES, Lens, LensSetting, TESTER } from '../../src/core/review/lenses.ts';

const MEANINGS = parse(readFileSync(new URL('meanings.yml', import.meta.url), 'utf8'));

function convert(schema) {
  const { $schema, ...converted } = z.toJSONSchema(schema, { target: 'draft-7', io: 'input', override: complete });
  return converted;
}

function complete({ zodSchema, jsonSchema }) {
  const short = SHORT_FORMS.get(zodSchema);
  if (short) {
    const { description, ...long } = jsonSchema;
    for (const key of Object.keys(long)) delete jsonSchema[key];
    const alone = convert(short);
    jsonSchema.anyOf = [long, ...(alone.anyOf ?? [alone])];
  }
  // zod drops a pattern's flags, and JSON Schema has none.
  if (zodSchema.def.checks?.some((check) => check._zod.def.pattern?.ignoreCase))
    jsonSchema.pattern = jsonSchema.pattern.replaceAll('a-z', 'A-Za-z');
  if (zodSchema === LensSetting)
    jsonSchema.anyOf = [
      { enum: [...BUILT_IN_LENSES, TESTER] },
      { pattern: convert(Lens).pattern.replace(/\$$/, '\\.md$') },
    ];
}

/** A setting without its short forms. */
export const longForm = (node) => node.anyOf?.[0] ?? node;

/** Each setting under `node`. A section that has a meaning of its own, such as `models`, counts as one. */
function settingsIn(node, defaults, prefix = '') {
  return Object.entries(longForm(node).properties).flatMap(([name, inner]) => {
    const key = prefix + name;
    if (key in MEANINGS) return { key, node: inner, initial: defaults[name] };
    if (!longForm(inner).properties) throw new Error(`Say what "${key}" means in scripts/generate/meanings.yml.`);
    return settingsIn(inner, defaults[name] ?? {}, `${key}.`);
  });
}

/** The schema, and its settings in the manual's order. */
export function describeConfig() {
  const root = convert(Config);
  const found = settingsIn(root, Config.parse({}));
  const settings = Object.entries(MEANINGS).map(([key, entry]) => {
    const setting = found.find((each) => each.key === key);
    if (!setting) throw new Error(`scripts/generate/meanings.yml names "${key}", which is no setting.`);
    const [meaning, otherwise] = [entry].flat();
    Object.assign(setting.node, { description: meaning.replace(/\[(.*?)\]\(.*?\)/g, '$1'), default: setting.initial });
    return { ...setting, meaning, otherwise };
  });
  const about = { $schema: 'http://json-schema.org/draft-07/schema#', title: '.github/fix-issue.yml' };
  // A file of only comments is null.
  return { schema: { ...about, ...root, type: ['object', 'null'] }, settings };
}
