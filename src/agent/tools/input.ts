/** Makes a model's tool input fit its schema where its meaning is plain, and says what is wrong where it is not. */

import { z } from 'zod';

type Schema = z.core.JSONSchema._JSONSchema;

/** A whole number for a limit or a position. One that is out of range is moved into it, rather than refused. */
export const clampedInt = (min: number, max = Number.MAX_SAFE_INTEGER) =>
  z.int().transform((number) => Math.min(Math.max(number, min), max));

function alternativesOf(schema: Schema | Schema[] | undefined): z.core.JSONSchema.JSONSchema[] {
  if (typeof schema !== 'object' || Array.isArray(schema)) return [];
  return (schema.anyOf ?? schema.oneOf)?.flatMap(alternativesOf) ?? [schema];
}

const allowsNull = (schema: Schema): boolean =>
  alternativesOf(schema).some(({ type }) => [type].flat().includes('null'));

/**
 * Removes `null` from optional parameters, and lists unknown parameters, at any depth. zod would drop an unknown one
 * silently, and a misspelt `partial: true` would then claim a full fix.
 */
export function normaliseInput(input: unknown, schema: Schema): { value: unknown; problems: string[] } {
  const problems: string[] = [];

  function visit(value: unknown, schemas: z.core.JSONSchema.JSONSchema[], path: string): unknown {
    if (Array.isArray(value)) {
      const ofItems = schemas.flatMap(({ items }) => alternativesOf(items));
      return value.map((item, index) => visit(item, ofItems, `${path}[${index}]`));
    }
    const shapes = schemas.filter(({ properties }) => properties);
    if (typeof value !== 'object' || value === null || shapes.length === 0) return value;
    const known = new Map(shapes.flatMap(({ properties = {} }) => Object.entries(properties)));
    const unknown = Object.keys(value).filter((name) => !known.has(name));
    if (unknown.length > 0) {
      const right = known.size > 0 ? `The parameters are: ${[...known.keys()].join(', ')}.` : 'There are none.';
      problems.push(`✖ Unknown parameter${path && ` in ${path}`}: ${unknown.join(', ')}. ${right}`);
    }
    const entries = Object.entries(value).flatMap(([name, given]) => {
      const wanted = known.get(name);
      const isOptional = !shapes.some(({ required }) => required?.includes(name));
      if (!wanted || (given === null && isOptional && !allowsNull(wanted))) return [];
      return [[name, visit(given, alternativesOf(wanted), path ? `${path}.${name}` : name)]];
    });
    return Object.fromEntries(entries);
  }

  return { value: visit(input, alternativesOf(schema), ''), problems };
}
