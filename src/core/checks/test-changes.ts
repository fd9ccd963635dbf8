import parseDiff from 'parse-diff';
import { z } from 'zod';
import { changedAssertions } from './assertions.js';
import { isTestFile } from './test-files.js';

/** An edit to the tests or checks that judge a change. It may be right, but people should see it. */
export const TestChange = z.object({
  kind: z.enum(['deleted', 'skipped', 'assertion', 'definition']),
  file: z.string(),
  /** Counted in the old file for what was removed or rewritten, and in the new one for a skip. */
  line: z.int().nullable(),
});
export type TestChange = z.infer<typeof TestChange>;

export const TEST_CHANGE_LABELS: Record<TestChange['kind'], string> = {
  deleted: 'Tests deleted',
  skipped: 'Tests skipped, or singled out',
  assertion: 'Lines of existing tests changed',
  definition: 'Changes to what defines a check',
};

const DECLARES_TEST =
  /^(?:[xf]?(?:it|test|describe|context|specify)(?:\.\w+)*[( ] *['"`[]|(?:async )?def test|func (?:Test|Fuzz)|#\[(?:\w+::)*test\b|@(?:Parameterized)?Test\b|TEST(?:_\w+)?\(|\[(?:Fact|Theory|Test|TestMethod)\b|public function test)/;

/** Where a declaration has the test's name: in quotes, in a macro's arguments, or as a function's name. */
const TEST_NAMES = [
  /^(?!def|async|func|public|void|fn|TEST)[\w.]+[( ][^'"`]*(['"`])(?<name>.*?)\1/,
  /^TEST\w*\((?<name>.*?)\)/,
  /\b(?<name>\w+) *\(/,
];

const SKIPS = [
  /\b(?:it|test|describe|suite|context|t)(?:\.\w+)*\.(?:skip|skipIf|todo|only|failing|fails|fixme)\b/,
  /^(?:x(?:it|test|describe|context|specify)|fit|fdescribe)\b|\bthis\.skip\(|\b(?:skip|todo|only): *(?:true|['"`])/,
  /\bpytest\.(?:mark\.)?(?:skip|skipif|xfail|importorskip)\b|@(?:unittest\.)?(?:skip\w*|expectedFailure)\b|\.skipTest\(/,
  /\b[tb]\.Skip(?:f|Now)?\(|^\/\/go:build ignore|@(?:Disabled|Ignore)\b|\[Ignore\b|\bSkip *= *"/,
  /\bGTEST_SKIP\b|\bDISABLED_\w|\bmarkTest(?:Skipped|Incomplete)\(|^(?:skip|pending)(?:$|[ (]['"])/,
];
// Rust keeps its unit tests beside the code.
const RUST_SKIP = /^#\[(?:ignore|should_panic|cfg\(any\(\)\)|cfg_attr\(.*\bignore)/;

const lineOf = ({ content }: parseDiff.Change): string => content.slice(1).trim();

function isSkip(file: string, code: string): boolean {
  return file.endsWith('.rs') ? RUST_SKIP.test(code) : isTestFile(file) && SKIPS.some((form) => form.test(code));
}

/** The lines of one side that the other side does not have as well, one for one, so that a move is no change. */
function unmatchedLines(side: 'add' | 'del', changes: parseDiff.Change[]): { code: string; line: number }[] {
  const others = new Map<string, number>();
  for (const change of changes.filter(({ type }) => type !== side && type !== 'normal')) {
    others.set(lineOf(change), (others.get(lineOf(change)) ?? 0) + 1);
  }
  return changes.flatMap((change) => {
    if (change.type !== side) return [];
    const left = others.get(lineOf(change)) ?? 0;
    others.set(lineOf(change), left - 1);
    return left > 0 ? [] : [{ code: lineOf(change), line: change.ln }];
  });
}

export function skipsAdded(diff: string): TestChange[] {
  return parseDiff(diff).flatMap(({ to = '', chunks }) => {
    const changes = chunks.flatMap((chunk) => chunk.changes);
    const added = unmatchedLines('add', changes);
    // On a new test, this is how Rust asserts a panic.
    const expectsPanic = ({ code, line }: (typeof added)[number]): boolean =>
      code.startsWith('#[should_panic') && added.some((next) => next.line === line + 1 && next.code.startsWith('fn '));
    return added
      .filter((change) => isSkip(to, change.code) && !expectsPanic(change))
      .map(({ line }): TestChange => ({ kind: 'skipped', file: to, line }));
  });
}

/** Empty for a line that has only an annotation, such as `@Test(timeout = 5)`. */
function testNameIn(declaration: string): string {
  const code = declaration.replace(/^(?:@\w+(?:\(.*?\))?|#?\[.*?\]) */, '');
  return TEST_NAMES.map((form) => form.exec(code)?.groups?.name).find(Boolean) ?? '';
}

function testsDeleted(diff: string): TestChange[] {
  return parseDiff(diff).flatMap(({ from = '', to = '', chunks }): TestChange[] => {
    if (isTestFile(from) && !isTestFile(to)) return [{ kind: 'deleted', file: from, line: null }];
    if (!isTestFile(from) && !from.endsWith('.rs')) return [];
    const changes = chunks.flatMap((chunk) => chunk.changes);
    const declarations = (side: 'add' | 'del') =>
      unmatchedLines(side, changes).filter(({ code }) => DECLARES_TEST.test(code));
    // A test that is declared again under its name was edited or skipped, and is still there.
    const names = declarations('add').map(({ code }) => testNameIn(code));
    return declarations('del').flatMap(({ code, line }) => {
      const again = names.indexOf(testNameIn(code));
      if (again < 0) return [{ kind: 'deleted', file: from, line }];
      names.splice(again, 1);
      return [];
    });
  });
}

/** What a diff does to existing tests. */
export function testChangesIn(diff: string): TestChange[] {
  const deleted = testsDeleted(diff);
  const rewritten = changedAssertions(diff)
    .map((place): TestChange => {
      const colon = place.lastIndexOf(':');
      return { kind: 'assertion', file: place.slice(0, colon), line: Number(place.slice(colon + 1)) };
    })
    .filter(({ file, line }) => !deleted.some((gone) => gone.file === file && (gone.line ?? line) === line));
  return [...deleted, ...skipsAdded(diff), ...rewritten];
}

const MAX_FILES = 15;
const MAX_LINES = 8;

/** For each kind that occurs, its places as `file:3,9`, with the number of files that there was no room for. */
export function groupByKind(changes: TestChange[]): { label: string; places: string[]; more: number }[] {
  return TestChange.shape.kind.options.flatMap((kind) => {
    const lines = new Map<string, number[]>();
    for (const { file, line } of changes.filter((change) => change.kind === kind)) {
      if (!lines.has(file)) lines.set(file, []);
      if (line !== null) lines.get(file)?.push(line);
    }
    const places = [...lines].map(([file, all]) =>
      all.length === 0 ? file : `${file}:${all.slice(0, MAX_LINES).join(',')}${all.length > MAX_LINES ? ',…' : ''}`,
    );
    const shown = places.slice(0, MAX_FILES);
    return places.length > 0
      ? [{ label: TEST_CHANGE_LABELS[kind], places: shown, more: places.length - shown.length }]
      : [];
  });
}
