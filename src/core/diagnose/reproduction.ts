// What a diagnosis finds before any hypothesis: a loop, which is a command that shows the bug, or the reasons why there
// is none.

import { z } from 'zod';
import { text } from '../bounded-text.js';
import { Setup } from '../checks/checks.js';
import { Rate, Snapshot } from '../checks/proof.js';
import { ObjectId } from '../digest.js';

export const LoopKind = z.enum([
  'test',
  'request',
  'cli',
  'browser',
  'replay',
  'harness',
  'property',
  'bisect',
  'differential',
]);

/** The longest patch that a loop may have, so that the approver can be shown all of it. */
export const MAX_LOOP_PATCH = 20_000;

/**
 * One fast command that we have seen fail. Its patch is text in the plan, so that it does not expire with the
 * artifacts.
 */
export const Loop = Snapshot.extend({ kind: LoopKind, patch: z.string(), rate: Rate, output: z.string() });
export type Loop = z.infer<typeof Loop>;

export const Fixture = z.object({
  path: text(200),
  from: text(200).describe('Where in the report it stands.'),
  defused: text(400).describe('What you swapped for a harmless substitute, or why nothing had to be.'),
});

export const Need = z.object({
  kind: z.enum(['environment', 'artifact', 'steps', 'permission']),
  ask: text(1500).describe(
    'To the reporter or maintainer: exactly what to send or allow. For `steps`, a numbered list that they can follow, and what to report from each.',
  ),
  commands: Setup.max(3).describe('For `permission`: the install commands that you ask to run. Else empty.'),
});

export const Tried = z.object({ kind: LoopKind, why: text(400).describe('What you ran, and why it gave no loop.') });

export const Bisection = z.union([
  z.object({ good: z.string(), firstBad: ObjectId, subject: z.string(), diff: z.string() }),
  z.object({ good: z.string(), failed: z.string() }),
]);
export type Bisection = z.infer<typeof Bisection>;

export const Reproduced = z.object({
  outcome: z.literal('loop'),
  symptom: z.string(),
  loop: Loop,
  /** The first loop, if it has been shrunk since. */
  original: Loop.nullable(),
  /** The repository's own setup, which ran before the loops. */
  setUpWith: Setup,
  minimal: z.string(),
  fixtures: z.array(Fixture),
  goodVersion: z.string().nullable(),
  bisection: Bisection.nullable(),
  leftAlone: z.string().nullable(),
});
export type Reproduced = z.infer<typeof Reproduced>;

export const Unreproduced = z.object({
  outcome: z.literal('no-loop'),
  symptom: z.string(),
  tried: z.array(Tried),
  need: Need,
});

/** The issue is not a bug, or a person asked for a plan without a loop. */
export const Undiagnosed = z.object({ outcome: z.literal('skipped') });

export const Reproduction = z.discriminatedUnion('outcome', [Reproduced, Unreproduced, Undiagnosed]);
export type Reproduction = z.infer<typeof Reproduction>;
