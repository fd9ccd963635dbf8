import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { appliesTo } from '../../../../src/core/checks/checks.ts';
import { Config } from '../../../../src/core/config/config.ts';
import { globMatcher } from '../../../../src/core/config/globs.ts';
import { protectedBy } from '../../../../src/core/config/paths.ts';
import { unmatchedInConfig, unmatchedInLenses } from '../../../../src/core/config/unmatched-patterns.ts';

test.each([
  ['*.js', 'src/sum.js', true],
  ['*.{tf,sql}', 'infra/prod/Main.TF', true],
  ['{*.js,lib/*.c}', 'src/sum.js', true],
  ['migrations/', 'db/migrations/1.sql', true],
  ['app/(admin)', 'app/(admin)/page.tsx', true],
  ['app/(admin)/**/*.tsx', 'app/(admin)/users/page.tsx', true],
  ['(admin)', 'web/app/(admin)/page.tsx', true],
  ['app/(shop)/[...slug]', 'app/(shop)/[...slug]/page.tsx', true],
  ['app/(a|b)', 'app/b/page.tsx', true],
  ['*.js', 'src/sum.ts', false],
  ['/Makefile', 'docs/Makefile', false],
  ['src/*.js', 'web/src/sum.js', false],
  ['app/(admin)', 'app/(shop)/page.tsx', false],
])('%s against %s is %s, for a check and for a protected path alike', (glob, path, matches) => {
  expect(appliesTo({ name: 'test', run: 'true', paths: [glob] }, [path])).toBe(matches);
  expect(protectedBy({ protect: { paths: [glob], except: [] } })(path)).toBe(matches);
});

test('whatever a pattern matches from the root, with or without case, still matches', () => {
  const parts = ['a', 'A', 'b.js', '*', '**', '*.js', '{a,b}', '[ab]', '(a|b)', '!(a)', '?'];
  const joined = (items) =>
    fc.array(fc.constantFrom(...items), { minLength: 1, maxLength: 3 }).map((all) => all.join('/'));
  const glob = fc.tuple(fc.constantFrom('', '', '!'), joined(parts)).map((both) => both.join(''));
  const property = fc.property(glob, joined(['a', 'A', 'b', 'b.js', '.c']), fc.boolean(), (pattern, path, nocase) => {
    const fromRoot = picomatch([pattern, `${pattern}/**`], { dot: true, nocase })(path);
    return !fromRoot || globMatcher([pattern])(path);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('an exception covers only what it names from the root', () => {
  const isProtected = protectedBy({ protect: { paths: ['*.tf'], except: ['AGENTS.md', '*.tf'] } });
  expect(['AGENTS.md', 'web/AGENTS.md', 'main.tf', 'infra/main.tf'].filter(isProtected)).toEqual([
    'web/AGENTS.md',
    'infra/main.tf',
  ]);
});

test('a pattern that matches no file is named, with its setting', () => {
  const config = Config.parse({
    checks: { test: { run: 'true', paths: ['*.js', 'scr'] } },
    protect: { paths: ['*.tf'] },
    allow: { 'secrets-in': ['*.pem'] },
  });
  const files = ['src/sum.js', 'infra/main.tf', 'test/key.pem'];
  expect(unmatchedInConfig(config, files)).toEqual([
    'The pattern `scr` in the `paths` of the check test matches no file.',
    'The pattern `*.pem` in `allow.secrets-in` matches no file.',
  ]);
  expect(unmatchedInLenses([{ name: 'db', text: '', paths: ['*.sql', '*.tf'] }], files)).toEqual([
    'The pattern `*.sql` in the db lens matches no file.',
  ]);
});

test('`src/**.js` reaches into folders, as it does in a workflow', () => {
  expect(['src/a.js', 'src/a/b.js', 'lib/a.js'].map(globMatcher(['src/**.js']))).toEqual([true, true, false]);
});
