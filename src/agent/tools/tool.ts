import { z } from 'zod';
import type { BriefingImage } from '../images.js';
import type { ToolDefinition } from '../transcript.js';
import { normaliseInput } from './input.js';

/** A failed tool call. Its message goes back to the model, which can correct the call. */
export class ToolError extends Error {}

/** What a call gives the model: text, or an image. */
export type ToolOutput = string | BriefingImage;

export interface Tool {
  definition: ToolDefinition;
  call(input: unknown): Promise<ToolOutput>;
  /** The progress line for a call. */
  describe(input: unknown): string;
}

export const MAX_TOOL_OUTPUT = 30_000;

function schemaOf(input: z.ZodType): ToolDefinition['schema'] {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    // These only cost tokens. zod still enforces them.
    override: ({ jsonSchema }) => {
      delete jsonSchema.propertyNames;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { ...schema, type: 'object' };
}

export function tool<I>(spec: {
  name: string;
  description: string;
  input: z.ZodType<I>;
  run(input: I): Promise<ToolOutput>;
  subject?(input: I): string;
}): Tool {
  const schema = schemaOf(spec.input);
  function parse(input: unknown): { data: I } | { problems: string[] } {
    const { value, problems } = normaliseInput(input, schema);
    const parsed = spec.input.safeParse(value);
    if (parsed.success) return problems.length > 0 ? { problems } : { data: parsed.data };
    return { problems: [...problems, z.prettifyError(parsed.error)] };
  }
  return {
    definition: { name: spec.name, description: spec.description, schema },
    async call(input) {
      const parsed = parse(input);
      if ('problems' in parsed) throw new ToolError(`The input is not valid:\n${parsed.problems.join('\n')}`);
      return spec.run(parsed.data);
    },
    describe(input) {
      const parsed = parse(input);
      return 'data' in parsed && spec.subject ? `${spec.name} ${spec.subject(parsed.data)}` : spec.name;
    },
  };
}
