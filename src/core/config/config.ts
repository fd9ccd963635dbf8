// The schema of `.github/fix-issue.yml`. `npm run generate` makes the JSON Schema and the reference table from it.

import { z } from 'zod';
import { Check, CheckName, MAX_CHECKS, Setup } from '../checks/checks.js';
import { LabelSettings } from '../ledger/labels.js';
import { DEFAULT_LENSES, LensSetting } from '../review/lenses.js';
import { duration } from './duration.js';
import { Effort, Price } from './models.js';
import { pattern } from './patterns.js';
import { ProviderName, Providers, providerProblems } from './providers.js';
import { modelProblems } from './role-models.js';
import { Size } from './size.js';

export const CONFIG_PATHS = ['.github/fix-issue.yml', '.github/fix-issue.yaml'] as const;
export const GITLAB_CONFIG_PATHS = ['.gitlab/fix-issue.yml', '.gitlab/fix-issue.yaml'] as const;
export const SETUP_ACTION_PATH = '.github/actions/fix-issue-setup';

/**
 * The short form of each setting that has one. The JSON Schema generator needs this, because it cannot see through
 * `preprocess`.
 */
export const SHORT_FORMS = new WeakMap<object, z.ZodType>();

/** A setting that may also be given as a string, which `expand` turns into the long form. */
function shortOr<T extends z.ZodType>(
  short: z.ZodType,
  expand: (text: string) => unknown,
  long: T,
): z.ZodType<z.output<T>> {
  const either = z.preprocess((value) => (typeof value === 'string' ? expand(value) : value), long);
  SHORT_FORMS.set(either, short);
  return either;
}

const None = z.literal('none');

/** A list that may also be given as one item, or as `none`. */
const listOf = <T extends z.ZodArray<z.ZodType>>(list: T): z.ZodType<z.output<T>> =>
  shortOr(None.or(list.element), (item) => (item.toLowerCase() === 'none' ? [] : [item]), list);

/** Rejects "src, lib" as one item. As a single glob it would silently match nothing. */
const oneGlobEach = <T extends z.ZodType<string[]>>(globs: T): T =>
  globs.refine((all) => !all.some((glob) => /, (?![^{]*\})/.test(glob)), 'must give each path as an item of its own');

const AllowedPath = z
  .string({ error: 'must be a path in quotes, such as "~/sdk"' })
  .regex(/^(?:~(?:\/.*)?|\/.+)$/, { error: 'must be a path that starts with / or ~/, and not / itself', abort: true })
  .refine((path) => !/[*\0]|(^|\/)\.\.?(\/|$)|^\/+$/.test(path), 'must name one file or folder, with no *, . or ..')
  .refine((path) => !/^\/+(proc|dev)(\/|$)/.test(path), 'cannot be in /proc or /dev, because the sandbox has its own');

const DOLLARS = /^\$?\d+(\.\d+)?$/;

export const Budget = shortOr(
  z.string().regex(DOLLARS),
  (text) => (DOLLARS.test(text.trim()) ? Number(text.trim().replace('$', '')) : text),
  z.number({ error: 'must be a number of dollars, such as 15' }).positive('must be more than 0'),
);

/** A custom message for a value of the wrong type, so that it can suggest the short form, which most people want. */
const expecting = (description: string): { error: z.core.$ZodErrorMap } => ({
  error: ({ code }) => (code === 'invalid_type' ? `must be ${description}` : undefined),
});

const CheckSetting = shortOr(
  Check.shape.run,
  (run) => ({ run }),
  z.strictObject(
    {
      ...Check.omit({ name: true }).shape,
      paths: listOf(oneGlobEach(Check.shape.paths.unwrap())).optional(),
      report: listOf(oneGlobEach(Check.shape.report.unwrap())).optional(),
    },
    expecting('a command, such as "npm test", or a set of lines with "run"'),
  ),
);

// A port is allowed, because the report names blocked hosts with theirs, and a local database needs one.
const Host = z
  .string()
  .regex(/^(\*\.)?[\w-]+(\.[\w-]+)*(:\d{1,5})?$/, 'must be a host, such as pkg.example.com or localhost:5432');

const Glob = z
  .string()
  .max(200)
  .regex(/^[^!]/, 'must be a path or a glob, such as migrations/**, and cannot begin with "!"');

const Reviewer = z
  .string()
  .regex(/^@?[a-z\d][\w-]*(\/[\w.-]+)?$/i, 'must be one login, such as octocat, or one team, such as octo/maintainers')
  .overwrite((name) => name.replace('@', ''));

const ProtectException = Glob.refine(
  (glob) => !/^\.?\/?\.github\/(workflows|fix-issue\.|actions\/fix-issue-setup)/i.test(glob),
  'cannot be excepted: workflows, this file and the setup action are always protected',
);

const Repositories = listOf(
  z
    .array(z.string().regex(/^\w[\w.-]*(?:\/(?!\.+(?:\/|$))[\w.-]+)+$/, 'must be a repository, such as octo/parser'))
    .max(5),
);

const ModelSetting = shortOr(
  z.string().min(1),
  (model) => ({ model }),
  z.strictObject({ model: z.string().min(1).optional(), effort: Effort.optional(), provider: ProviderName.optional() }),
);

const PriceSetting = shortOr(
  z.literal('free'),
  (word) => (word === 'free' ? { input: 0, output: 0 } : word),
  z.strictObject(Price.shape, expecting('free, or dollars per million tokens, as { input: 1, output: 5 }')),
);

const Settings = z.strictObject({
  version: z.literal(1, { error: 'must be 1; a newer file needs a newer release of fix-issue' }).default(1),
  approval: z.enum(['auto', 'environment', 'comment', 'none']).default('auto'),
  budget: Budget.default(15),
  base: z.string().min(1).optional(),
  setup: listOf(Setup).optional(),
  checks: z
    .record(CheckName, CheckSetting, { error: 'must map names to commands, such as "test: npm test"' })
    .refine((checks) => Object.keys(checks).length > 0, 'must name a check; leave it out to let the planner choose')
    .refine((checks) => Object.keys(checks).length <= MAX_CHECKS, `may hold at most ${MAX_CHECKS} checks`)
    .optional(),
  attempts: z.int().min(1).max(10).default(3),
  models: z
    .strictObject({
      classifier: ModelSetting.optional(),
      planner: ModelSetting.optional(),
      implementer: ModelSetting.optional(),
      reviewer: ModelSetting.optional(),
      judge: ModelSetting.optional(),
    })
    .default({}),
  provider: ProviderName.optional(),
  providers: Providers.default({}),
  prices: z.record(z.string(), PriceSetting).default({}),
  sandbox: z.enum(['required', 'none']).default('required'),
  allow: z
    .strictObject({
      hosts: listOf(z.array(Host)).default([]),
      paths: listOf(z.array(AllowedPath)).default([]),
      variables: listOf(z.array(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable'))).default([]),
      'secrets-in': listOf(oneGlobEach(z.array(Glob))).default([]),
    })
    .prefault({}),
  limits: z
    .strictObject({
      memory: Size.optional(),
      processes: z
        .int({ error: 'must be a whole number, such as 10000' })
        .min(20, 'must be at least 20')
        .default(10_000),
      disk: Size.default('50GB'),
    })
    .prefault({}),
  protect: z
    .strictObject({
      paths: listOf(oneGlobEach(z.array(Glob))).default([]),
      except: listOf(oneGlobEach(z.array(ProtectException))).default([]),
    })
    .prefault({}),
  // The upper limits leave room under the workflow's job time-outs to save the work and the spend.
  deadlines: z
    .strictObject({
      plan: duration({ max: '1h' }).default('20m'),
      setup: duration({ max: '2h' }).default('30m'),
      implement: duration({ max: '5h' }).default('90m'),
      hunks: duration({ min: '0s', max: '1h' }).default('10m'),
      review: duration({ max: '1h' }).default('20m'),
    })
    .prefault({}),
  review: shortOr(
    None.or(LensSetting),
    (lens) => (lens === 'none' ? [] : [lens]),
    z.array(LensSetting, expecting('none, or a list of lenses')).transform((lenses) => [...new Set(lenses)]),
  ).default([...DEFAULT_LENSES]),
  tester: z.enum(['own', 'all']).default('own'),
  ci: shortOr(
    None,
    (word) => (word === 'none' ? { gate: false } : word),
    z.strictObject(
      {
        gate: z.boolean().default(true),
        starts: z.enum(['push', 'ready']).default('push'),
        only: listOf(z.array(z.string().min(1))).default([]),
        ignore: listOf(z.array(z.string().min(1))).default([]),
        wait: duration({ min: '0s', max: '30m' }).default('30m'),
        grace: duration({ min: '0s', max: '30m' }).default('90s'),
      },
      expecting('none, or a set of "key: value" lines'),
    ),
  ).prefault({}),
  caps: z
    .strictObject({
      rounds: z.int().min(1).max(20).default(3),
      pushes: z.int().min(1).max(40).default(6),
      'failed-reviews': z.int().min(1).max(10).default(2),
      passes: z.int().min(1).max(100).default(25),
    })
    .prefault({}),
  labels: LabelSettings.prefault({}),
  priorities: listOf(z.array(z.string().min(1).max(50))).default([]),
  ask: z.strictObject({ budget: Budget.default(1) }).prefault({}),
  triage: z
    .strictObject({
      budget: Budget.default(0.1),
      'per-day': z.int().min(0).max(900).default(50),
      upstream: Repositories.default([]),
    })
    .prefault({}),
  retro: z.strictObject({ auto: z.boolean().default(false), repositories: Repositories.default([]) }).prefault({}),
  diagnose: z.boolean().default(false),
  questions: z.boolean().optional(),
  assertions: z.enum(['may-change', 'keep']).default('may-change'),
  patterns: z
    .strictObject({
      branch: pattern(['number', 'slug', 'type'], 'number').default('fix/{number}-{slug}'),
      diagnosis: pattern(['number', 'slug'], 'number').default('diagnose/issue-{number}-{slug}'),
      commit: pattern(['subject', 'number', 'type'], 'subject').default('{subject}'),
      title: pattern(['title', 'number', 'type'], 'title').default('{title}'),
    })
    .prefault({}),
  reviewers: listOf(z.array(Reviewer).max(15)).default([]),
  transcripts: z.boolean().default(true),
  'sign-off': z.boolean().default(false),
  'sign-commits': z.literal(['auto', true, false], { error: 'must be auto, true or false' }).default('auto'),
  format: listOf(Setup).default([]),
});

export const Config = Settings.superRefine((settings, context) => {
  for (const [path, message] of providerProblems(settings)) context.addIssue({ code: 'custom', path, message });
  for (const [role, message] of modelProblems(settings)) {
    context.addIssue({ code: 'custom', path: ['models', role], message });
  }
});
export type Config = z.output<typeof Config>;

export function configuredChecks(config: Config): Check[] | undefined {
  return config.checks && Object.entries(config.checks).map(([name, check]) => ({ name, ...check }));
}
