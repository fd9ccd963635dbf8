// What the model hands in: the whole proposal, with a source for each line.

import { z } from 'zod';
import { Check, MAX_CHECKS, Setup } from '../../../core/checks/checks.js';

const Source = z
  .strictObject({
    file: z.string().min(1).max(300).describe('The path from the root. Prefer the CI file to a script that it calls.'),
    job: z.string().min(1).max(100).optional().describe('The key of the job that holds the quote, in a CI file.'),
    quote: z.string().trim().min(3).max(300).describe('A few words of one line there, exactly as written.'),
    note: z
      .string()
      .trim()
      .max(160)
      .optional()
      .describe('Only if the line differs from CI or rests on a guess: one short sentence for the maintainer on why.'),
  })
  .describe('Where it comes from.');
export type Source = z.infer<typeof Source>;

/** Removes a script's comment lines, in which a command could hide behind a backslash. */
export const withoutComments = (script: string): string => script.replace(/^[ \t]*#.*\n?/gm, '');

const Tool = z.strictObject({
  uses: z.string().max(200).optional().describe('An action, as OWNER/NAME@REF. Give this or `run`.'),
  with: z.record(z.string().regex(/^[\w-]+$/), z.string().max(1000)).optional(),
  name: z.string().trim().min(1).max(80).optional().describe('A few words on what `run` does.'),
  run: z.string().overwrite(withoutComments).trim().min(1).max(4000).optional(),
  from: Source,
});
export type Tool = z.infer<typeof Tool>;

const Host = z.strictObject({
  host: z.string().regex(/^(localhost:[1-9]\d{1,4}|([a-z\d-]+\.)+[a-z]+)$/, 'must be a host name or localhost:PORT'),
  from: Source.describe('The file that names the host, or publishes the port.'),
});
export type Host = z.infer<typeof Host>;

const Service = z.strictObject({
  name: z.string().regex(/^[a-z][a-z\d-]{0,29}$/, 'must be like postgres'),
  image: z
    .string()
    .regex(/^[a-z\d][\w./-]{0,150}(:\w[\w.-]{0,99})?(@sha256:[\da-f]{64})?$/, 'must be like postgres:17'),
  ports: z
    .array(z.string().regex(/^([1-9]\d{3}|[1-5]\d{4}):([1-9]\d{1,3}|[1-5]\d{4})$/, 'must be like 5432:5432'))
    .min(1)
    .max(5)
    .describe("Each as the port on localhost, a colon, and the container's."),
  env: z
    .record(z.string().regex(/^[A-Za-z_][\w.]*$/), z.string().regex(/^[^$`;|&<>()]{0,200}$/, 'must be plain text'))
    .optional(),
  health: z
    .string()
    .regex(
      /^(?!.*\/\/(?!localhost[:/]|127\.0\.0\.1[:/]))[\w .,:/=-]{1,200}$/,
      'must be one plain command, on localhost',
    )
    .optional()
    .describe('A command in the container that passes once it is ready, such as pg_isready.'),
  from: Source.describe('The file that names the image.'),
});
export type Service = z.infer<typeof Service>;

export const Correction = z.strictObject({
  tools: z.array(Tool).max(25),
  services: z.array(Service).max(6),
  hosts: z.array(Host).max(20).describe('Only those that are not open anyway. Usually none.'),
  setup: z.array(z.strictObject({ run: Setup.element, from: Source })).max(20),
  checks: z
    .array(
      Check.omit({ report: true }).extend({
        name: z.string().regex(/^[a-z][a-z\d-]{0,39}$/, 'must be like test, lint or api-types'),
        run: Setup.element,
        timeout: Check.shape.timeout.describe('Such as 45m, and at most 2h.'),
        from: Source,
      }),
    )
    .max(MAX_CHECKS),
  leftOut: z
    .array(z.string().trim().min(1).max(300))
    .max(12)
    .describe('One plain sentence for each thing, or group of things, that can fail CI and is not here, with why.'),
});
export type Correction = z.infer<typeof Correction>;
