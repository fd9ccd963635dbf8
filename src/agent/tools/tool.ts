import { z } from 'zod';
import type { ToolDefinition } from '../transcript.js';

/** A failed tool call. Its message goes back to the model, which can correct the call. */
export class ToolError extends Error {}

export interface Tool {
  definition: ToolDefinition;
  call(input: unknown): Promise<string>;
  /** The progress line for a call. */
  describe(input: unknown): string;
}

export const MAX_TOOL_OUTPUT = 30_000;

function schemaOf(input: z.ZodType): ToolDefinition['schema'] {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    // These trivial bounds only cost tokens. zod still enforces them.
    override: ({ jsonSchema }) => {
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
  run(input: I): Promise<string>;
  subject?(input: I): string;
}): Tool {
  return {
    definition: { name: spec.name, description: spec.description, schema: schemaOf(spec.input) },
    async call(input) {
      const parsed = spec.input.safeParse(input);
      if (!parsed.success) throw new ToolError(`The input is not valid:\n${z.prettifyError(parsed.error)}`);
      return spec.run(parsed.data);
    },
    describe(input) {
      const parsed = spec.input.safeParse(input);
      return parsed.success && spec.subject ? `${spec.name} ${spec.subject(parsed.data)}` : spec.name;
    },
  };
}
