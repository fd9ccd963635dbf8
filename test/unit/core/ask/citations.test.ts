import { expect, test } from 'vitest';
import { placeKey, placesCitedIn, problemWith, withCitationsAsCode } from '../../../../src/core/ask/citations.ts';

const isFile = (path: string) => ['Makefile', 'src/a.js', 'app/[id]/my page.tsx'].includes(path);
const cited = (answer: string) => placesCitedIn(withCitationsAsCode(answer, isFile), isFile).map(placeKey);

test.each([
  ['See `src/a.js:3`, `./src/a.js:3` and `src/a.js:4-6`.', ['src/a.js:3', 'src/a.js:4-6']],
  ['Bare (src/a.js:3), with a column src/a.js:7:12, and Makefile:2.', ['src/a.js:3', 'src/a.js:7', 'Makefile:2']],
  ['- **In `app/[id]/my page.tsx:9`**', ['app/[id]/my page.tsx:9']],
  ['`src/a.js:1, 20-22,9` and `:7`', ['src/a.js:1', 'src/a.js:20-22', 'src/a.js:9', ':7']],
  ['It ends in `at run (src/a.js:3:4)`.', ['src/a.js:3']],
  ['No such files: `gone.js:1`, lib/tool:2 and `src/a.js:L3–L4`', ['gone.js:1', 'lib/tool:2', 'src/a.js:3-4']],
  ['At 12:30, `node:20` on `localhost:5432` or 127.0.0.1:80 gets http://example.com:80/a.js:1', []],
  [
    '`Host: example.com:8080`, git@db.internal:22, `rack.url_scheme:443`, `ghcr.io/octo/app:2` and `[31/Dec/2026:10:30:00 +0000]`',
    [],
  ],
  [
    '`../x.js:1`, /etc/hosts:2, `.env.local:3`, `go.dev/x.go:4`',
    ['../x.js:1', '/etc/hosts:2', '.env.local:3', 'go.dev/x.go:4'],
  ],
  ['```\nat src/a.js:3\n```', []],
])('%j cites %j', (answer, places) => expect(cited(answer)).toEqual(places));

const CONTENT = 'function mean(values) {\r\n\treturn sum(values)  / values.length;\r\n}';
const check = (at: string, quote: string, quotedAt = at) =>
  problemWith(placesCitedIn(`\`${at}\``, isFile)[0], CONTENT, [{ at: quotedAt, quote }]);

test.each([
  ['src/a.js:2', 'return sum(values) / values.length;'],
  ['src/a.js:2', 'values.length'],
  ['src/a.js:1-3', 'values.length'],
  ['src/a.js:1', 'function mean(values) {\n  return sum(values)'],
  ['src/a.js:3', '}'],
])('%s holds %j', (at, quote) => expect(check(at, quote)).toBeUndefined());

test.each([
  ['src/a.js:1', 'values.length', 'not there, but at line 2'],
  ['src/a.js:2', 'values.length - 1', 'no line of that file'],
  ['src/a.js:2', 'sum', 'no line of that file'],
  ['src/a.js:2-4', 'values.length', 'lines 1 to 3'],
  ['src/a.js:0-2', 'values.length', 'lines 1 to 3'],
  ['src/a.js:2-1', 'values.length', 'lines 1 to 3'],
])('%s does not hold %j', (at, quote, problem) => expect(check(at, quote)).toContain(problem));

test('a citation needs its file, and a quotation of its own', () => {
  expect(check('src/a.js:2', 'values.length', 'src/b.js:2')).toContain('needs an entry');
  expect(check('src/a.js:2', 'values.length', '`./src/a.js:2`')).toBeUndefined();
  expect(problemWith({ file: 'b.js', line: 1, lastLine: 1 }, undefined, [])).toContain('no such file');
});
