import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitHunks } from '../../../src/text/source/split-hunks.ts';

const linesOf = (path, before, after) => splitHunks(path, before, after).map(({ line }) => line);
const statesOf = (path, before, after) => splitHunks(path, before, after).map(({ without }) => without());

test.each([
  ['a.js', 'f(a) // old\n', '/** New.\n * More. */\nf(a) // new\n'],
  ['a.js', "const a = f('x', [1, 2])\nif (a) { g() }\n", 'const a = f(\n  "x",\n  [1, 2],\n);\nif (a) {\n  g();\n}\n'],
  ['a.js', 'const r = /"/; // a\n', 'const r = /"/; // b\n'],
  ['a.ts', 'let a:number=1\n', 'let a: number = 1;\n'],
  ['a.js', 'f();\ng();', '\xef\xbb\xbff();\r\n\r\ng();\r\n'],
  [
    'a.py',
    'def f(a,b):\n  return a+b\n',
    'def f(\n    a,\n    b,\n):\n    """Adds.\n\n    More."""\n    # So.\n    return a + b\n',
  ],
  ['a.py', 'import os\nimport re\nos.x(re)\n', 'import re\nimport os\nos.x(re)\n'],
  ['a.go', 'func f() {\n\treturn a+b\n}\n', '// f adds.\nfunc f() {\n    return a + b\n}\n'],
  ['a.rs', "fn f<'a>(a: &'a str) { g(a) } // it's\n", "/// Docs.\nfn f<'a>(a: &'a str) {\n    g(a)\n}\n"],
  ['a.c', 'int f(){return 1;}\n', '/* One. */\nint f()\n{\n  return 1;\n}\n'],
  ['A.java', 'class A { int a; }\n', '/** A. */\nclass A {\n  int a;\n}\n'],
  ['a.cs', 'class A { }\n', '/// <summary>A.</summary>\nclass A\n{\n}\n'],
  ['a.rb', 'def f\n  1\nend\n', '=begin\nDocs.\n=end\ndef f # One.\n    1\nend\n'],
  ['a.php', '<?php\n$a=1;\n', '<?php\n# One.\n$a = 1; // So.\n'],
  ['a.ex', 'def f, do: 1\n', '@doc """\nOne.\n"""\ndef f, do: 1 # So.\n'],
  ['a.lua', 'x=1\n', '-- One.\nx = 1\n'],
  ['a.sql', 'select 1;\n', '-- One.\nselect\n  1;\n'],
  ['tool', '#!/bin/sh\necho a\n', '#!/bin/sh\n# Says a.\n  echo   a\n'],
  ['a.yml', 'a:\n  b: 1\n', '# So.\na:\n    b: 1\n'],
])('comments and formatting make no hunk: %s %#', (path, before, after) => {
  expect(linesOf(path, before, after)).toEqual([]);
});

test.each([
  ['spaces in a string', 'a.js', "f('a b');\n", "f('a  b');\n", 1],
  ['a URL, which is no comment', 'a.js', "f('http://a');\n", "f('http://b');\n", 1],
  ['a comment in a template', 'a.js', 'f(`\n// a\n`);\n', 'f(`\n// b\n`);\n', 2],
  ['a line break after return', 'a.js', 'function f() {\nreturn 1\n}\n', 'function f() {\nreturn\n1\n}\n', 2],
  ['code that is commented out', 'a.js', 'f();\ng();\nh();\n', 'f();\n// g();\nh();\n', 2],
  ['indentation', 'a.py', 'if a:\n    f()\n    g()\n', 'if a:\n    f()\ng()\n', 3],
  ['a tuple', 'a.py', 'a = (1)\n', 'a = (1,)\n', 1],
  ['a text in triple quotes', 'a.py', 'a = """\n# x\n"""\n', 'a = """\n# y\n"""\n', 2],
  ['floor division', 'a.py', 'a = b // 2\n', 'a = b // 3\n', 1],
  ['a build constraint', 'a.go', '//go:build linux\npackage a\n', '//go:build unix\npackage a\n', 1],
  ['a raw string', 'a.go', 'var a = `\n x`\n', 'var a = `\n  x`\n', 2],
  ['a macro', 'a.c', '#define A 1\n', '#define A 2\n', 1],
  [
    'a dereference, which starts like a comment line',
    'a.c',
    'void f() {\n *a = 1;\n}\n',
    'void f() {\n *a = 2;\n}\n',
    2,
  ],
  ['an attribute', 'a.php', '<?php\n#[A]\nclass B {}\n', '<?php\n#[C]\nclass B {}\n', 2],
  ['a heredoc', 'a.rb', 'a = <<~T\n  # x\nT\n', 'a = <<~T\n  # y\nT\n', 2],
  ['a space between arguments', 'a.sh', 'x = 1\n', 'x=1\n', 1],
  ['nesting', 'a.yml', 'a:\n  b: 1\n  c: 2\n', 'a:\n  b: 1\nc: 2\n', 3],
  ['any space in an unknown language', 'a.tmpl', 'a b\n', 'a  b\n', 1],
  ['code below a new comment', 'a.js', 'f();\n', 'f();\n\n// Why.\ng();\n', 4],
  ['a deletion', 'a.js', 'f();\ng();\nh();\n', 'f();\nh();\n', 2],
  ['a deletion at the end', 'a.js', 'f();\ng();\n', 'f();\n', 1],
])('%s is a hunk', (_, path, before, after, line) => {
  expect(linesOf(path, before, after)).toEqual([line]);
});

test('edits that lie close are taken out one by one, with the line ends and bytes of the new file', () => {
  expect(statesOf('a.js', 'a(1);\nb("\xe9");\nc(1);\n', 'a(2);\r\nb("\xe9");\r\nc(2);\r\n')).toEqual([
    'a(1);\r\nb("\xe9");\r\nc(2);\r\n',
    'a(2);\r\nb("\xe9");\r\nc(1);\r\n',
  ]);
});

test('tests in a source file stay in it, even where they touch the edit', () => {
  const tests = '#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert_eq!(super::g(), "}"); }\n}\n';
  const after = `fn f() {}\nfn g() {}\n${tests}fn h() {}\n`;
  expect(statesOf('lib.rs', 'fn f() {}\n', after)).toEqual([`fn f() {}\n${tests}`]);
  expect(linesOf('lib.rs', 'fn f() {}\n', `fn f() {}\n\n${tests}`)).toEqual([]);
  expect(linesOf('lib.rs', '', '#[cfg(not(test))]\nfn f() {}\n')).toEqual([1]);
});

test('an import goes with the edit that needs it, and is a hunk only if none does', () => {
  const go = (imports, f, g) => `import (\n${imports}\t"os"\n)\nfunc f() { ${f} }\n\nfunc g() { ${g} }\n`;
  expect(statesOf('a.go', go('', '', ''), go('\t"fmt"\n\t"math/big"\n', 'fmt.A()', 'big.B()'))).toEqual([
    go('\t"math/big"\n', '', 'big.B()'),
    go('\t"fmt"\n', 'fmt.A()', ''),
  ]);
  expect(statesOf('a.py', 'import re\nx = 1\nre.a()\n', 'x = 1\nb()\n')).toEqual(['import re\nx = 1\nre.a()\n']);
  expect(linesOf('a.py', 'x = 1\nre.a()\n', 'import re\nimport os\nx = 1\nre.a()\n')).toEqual([1, 2]);
  expect(statesOf('a.rb', 'a\n', "require 'stringio'\na\nStringIO.new\n")).toEqual(['a\n']);
  expect(linesOf('a.js', "import a from 'b';\n", "import a from 'c';\n")).toEqual([1]);
});

test('taking out one hunk after another leads back to the old file', () => {
  const file = fc.array(fc.constantFrom('a();\n', 'b();\n', 'c();\n'), { maxLength: 8 }).map((lines) => lines.join(''));
  const leadsBack = fc.property(file, file, (before, after) => {
    let text = after;
    for (let step = 0; step < 20; step++) text = splitHunks('a.c', before, text)[0]?.without() ?? text;
    expect(text).toBe(before);
  });
  fc.assert(leadsBack, { seed: 1, numRuns: 60 });
});
