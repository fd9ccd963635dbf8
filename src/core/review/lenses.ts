import { z } from 'zod';

/** The lens that writes tests without seeing the change. Unlike the others it reads no diff, and runs in `triage`. */
export const TESTER = 'tester';
export const DEFAULT_LENSES = ['correctness', 'conventions', 'coverage', TESTER] as const;
/** The built-in lenses that read the diff. */
export const BUILT_IN_LENSES = ['correctness', 'conventions', 'coverage', 'security', 'performance', 'scope'] as const;
export type BuiltInLens = (typeof BUILT_IN_LENSES)[number];

/** Where a repository keeps its own lenses, one Markdown file each. */
export const LENS_FOLDER = '.github/fix-issue/lenses';

/** A built-in lens, or one of the repository's own by its file's name without `.md`. */
export const Lens = z.string().regex(/^[a-z0-9][a-z0-9_-]{0,39}$/);
export type Lens = z.infer<typeof Lens>;

export const isBuiltIn = (lens: Lens): lens is BuiltInLens => (BUILT_IN_LENSES as readonly string[]).includes(lens);

/** The lens that a setting or an input names: `security`, or `migrations.md`. */
export const lensNamed = (entry: string): Lens => entry.toLowerCase().replace(/\.md$/, '');

/**
 * A lens in the configuration. A custom lens keeps its `.md` there, so that a misspelt built-in name is rejected when
 * the file is read.
 */
export const LensSetting = z.string().superRefine((entry, context) => {
  const isOwn = entry.endsWith('.md') && Lens.safeParse(lensNamed(entry)).success;
  if (isBuiltIn(entry) || entry === TESTER || isOwn) return;
  const values = [...BUILT_IN_LENSES, TESTER, 'or NAME.md for a file in `fix-issue/lenses` beside the configuration'];
  context.addIssue({ code: 'invalid_value', input: entry, values });
});

/** What a change claims to do. Only the scope lens and its judge see this, and the tester sees its issues. */
export const Claims = z.array(z.object({ about: z.string(), text: z.string(), isIssue: z.boolean().optional() }));
export type Claims = z.infer<typeof Claims>;
