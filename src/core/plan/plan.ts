import { z } from 'zod';
import { text } from '../bounded-text.js';
import { Check, MAX_CHECKS, Setup } from '../checks/checks.js';
import { DiagnosedPlan } from '../diagnose/hypotheses.js';
import { digestOf, Sha256 } from '../digest.js';
import { ChosenItem } from '../umbrella/schema.js';

export const IssueType = z.enum(['bug', 'feature', 'docs', 'performance', 'chore']);

export const Classification = z.object({
  evidence: text(600).describe('The words in the issue that decide its type.'),
  title: text(100).describe('The work in one imperative line, as the title of the change. No prefix, no issue number.'),
  type: IssueType,
});
export type Classification = z.infer<typeof Classification>;

export const ProposedTest = z.object({
  path: text(200).describe('The test file that it belongs in.'),
  code: text(3000).describe('One test, with the imports that it needs. No Markdown fence.'),
});
export type ProposedTest = z.infer<typeof ProposedTest>;

/** What the planner submits, for a bug's investigation and any other plan alike. */
export const Plan = z.object({
  summary: text(1500).describe('What will change and why, in two or three sentences.'),
  rootCause: text(6000)
    .nullable()
    .describe('For a bug: the path from trigger to symptom, citing file:line. Otherwise null.'),
  approaches: z
    .array(
      z.object({
        name: text(200),
        tradeoff: text(1500).describe('Why it wins or loses, in a sentence or two.'),
        chosen: z.boolean(),
      }),
    )
    .min(2)
    .max(3)
    .refine((all) => all.filter(({ chosen }) => chosen).length === 1, 'exactly one approach must be chosen')
    .describe('Exactly one is chosen.'),
  tasks: z
    .array(
      z.object({
        title: text(200),
        detail: text(6000).describe('What to change, and where.'),
        tests: text(3000).describe('The tests that go in the same commit, or why there can be none.'),
        files: z.array(text(300)).min(1).max(40).describe('Every file to change or create, tests included.'),
      }),
    )
    .min(1)
    .max(20)
    .describe('In order. Each is one commit.'),
  interfaces: z
    .array(text(500))
    .max(20)
    .optional()
    .describe(
      'Each function, option, command or output that the change adds or alters for its users: its exact name, place and signature. Not how it is built. A tester who sees neither the tasks nor the change writes tests against these.',
    ),
  setup: Setup.describe(
    'Commands that prepare a fresh checkout for the checks. Only these can download from github.com, as `./gradlew` and Composer do. Submodules are already there. Empty if none are needed.',
  ),
  checks: z.array(Check).max(MAX_CHECKS).describe('What the change must pass before it is published.'),
  ciOnly: z
    .array(text(300))
    .max(10)
    .describe("The parts of the project's CI that cannot run in the sandbox, a few words each."),
  risks: z.array(text(1000)).max(8).describe('Assumptions and side effects that the approver should weigh.'),
});
export type Plan = z.infer<typeof Plan>;

export const MAX_PLAN_FILE_LENGTH = 24_000;

/**
 * A plan as it is stored. It is looser than `Plan`, because a plan file compares no approaches, and is one long task
 * that need not name its files or tests.
 */
const StoredPlan = Plan.extend({
  approaches: z.array(Plan.shape.approaches.element),
  tasks: z
    .array(Plan.shape.tasks.element.extend({ detail: z.string(), tests: z.string(), files: z.array(z.string()) }))
    .min(1),
});

/** Which task covers each acceptance criterion, or why that was not checked. */
export const Coverage = z.discriminatedUnion('ran', [
  z.object({
    ran: z.literal(true),
    /** One entry per criterion: the task that covers it, counted from 1, or null for MISSING. */
    tasks: z.array(z.object({ task: z.int().nullable(), note: z.string() })),
  }),
  z.object({
    ran: z.literal(false),
    why: z.string(),
    /** There was nothing to map: one task, and one criterion. */
    needless: z.boolean().optional(),
  }),
]);
export type Coverage = z.infer<typeof Coverage>;

/**
 * Everything that an approver agrees to. Its plan holds the setup and checks that will run, wherever they came from.
 */
export const PlanRecord = z.object({
  issueDigest: Sha256,
  /** Tells two plans apart when their text is the same. */
  revision: z.int(),
  base: z.string(),
  type: IssueType,
  title: z.string(),
  plan: StoredPlan,
  /** The digest of the plan file that this plan was made from, or is a revision of. */
  planFile: Sha256.optional(),
  /** Whether the setup and the checks come from the configuration, not from the planner. */
  configured: z.object({ setup: z.boolean(), checks: z.boolean() }),
  criteria: z.array(z.string()),
  criteriaFrom: z.enum(['headings', 'model']),
  coverage: Coverage,
  item: ChosenItem.optional(),
  proposedTest: ProposedTest.optional(),
  diagnosis: DiagnosedPlan.optional(),
});
export type PlanRecord = z.infer<typeof PlanRecord>;

interface TitleAndBody {
  title: string;
  body: string;
}

/** A digest of the issue's text. A plan is void once this changes. */
export function issueDigest({ title, body, umbrella }: TitleAndBody & { umbrella?: TitleAndBody | undefined }): string {
  if (!umbrella) return digestOf(title, body);
  // Checkboxes are ignored, because an umbrella's get ticked as its other items are done.
  return digestOf(title, body, umbrella.title, umbrella.body.replace(/\[[xX]\]/g, '[ ]'));
}
