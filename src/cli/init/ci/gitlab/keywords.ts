// The keywords of a GitLab CI job that `init` reads. One with an unexpected value counts as missing.

import { z } from 'zod';
import { isMapping } from '../../../../core/gitlab-ci/file.js';

const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
/** GitLab reads YAML 1.1, in which `yes` and `no` are booleans. */
const Flag = z.union([z.boolean(), z.stringbool()]);
const optional = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);

/** One item or a list. Anchors and references nest lists, which GitLab flattens. */
const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .unknown()
    .refine((value) => value !== null && value !== undefined)
    .transform((value) => [value].flat(10).flatMap((each) => item.safeParse(each).data ?? []));

/** A value with a long form, in which it stands under `key`. */
const longForm = <T extends z.ZodType>(key: string, schema: T) =>
  z.preprocess((value) => (isMapping(value) ? value : { [key]: value }), schema);

const Texts = listOf(Text);
const Globs = longForm('paths', z.object({ paths: Texts })).transform(({ paths }) => paths);

export const VariableValues = z
  .record(
    z.string(),
    longForm('value', z.object({ value: Text.catch('') })).transform(({ value }) => value),
  )
  .catch({});

const Rule = z.object({
  if: optional(Text),
  changes: optional(Globs),
  exists: optional(Globs),
  when: optional(Text),
  allow_failure: optional(Flag),
  variables: VariableValues,
});
export type Rule = z.infer<typeof Rule>;
export const Rules = optional(listOf(Rule));

const Policy = longForm(
  'refs',
  z.object({ refs: optional(Texts), variables: optional(Texts), changes: optional(Texts) }),
).refine((policy) => Object.values(policy).some(Boolean));
export type Policy = z.infer<typeof Policy>;

const Image = longForm(
  'name',
  z.object({ name: Text, alias: optional(Text), variables: VariableValues, command: optional(Texts) }),
);

export const Inherit = z
  .object({ default: z.union([Flag, Texts]).catch(true), variables: z.union([Flag, Texts]).catch(true) })
  .catch({ default: true, variables: true });

export const GitLabJob = z.object({
  stage: Text.catch('test'),
  before_script: Texts.catch([]),
  script: Texts.catch([]),
  image: optional(Image),
  services: listOf(Image).catch([]),
  tags: Texts.catch([]),
  variables: VariableValues,
  inherit: Inherit,
  rules: Rules,
  only: optional(Policy),
  except: optional(Policy),
  when: optional(Text),
  /** With `exit_codes` it is a mapping, and other failures still count. */
  allow_failure: optional(Flag),
  parallel: optional(z.object({ matrix: listOf(z.record(z.string(), Texts)) })),
  needs: optional(listOf(longForm('job', z.object({ job: Text, artifacts: Flag.catch(true) })))),
  dependencies: optional(Texts),
  artifacts: optional(z.object({ paths: optional(Texts), untracked: optional(Flag) })),
  secrets: z.record(z.string(), z.unknown()).catch({}),
  trigger: optional(longForm('project', z.object({ project: optional(Text), include: z.unknown().optional() }))),
  environment: z.unknown().optional(),
  release: z.unknown().optional(),
  pages: z.unknown().optional(),
});
export type GitLabJob = z.infer<typeof GitLabJob>;

export const Globals = z.object({
  stages: Texts.catch(['build', 'test', 'deploy']),
  variables: VariableValues,
  workflow: z.object({ rules: Rules }).catch({}),
});
