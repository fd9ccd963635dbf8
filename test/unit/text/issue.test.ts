import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseIssue, visibleText } from '../../../src/text/issue.js';
import { casesIn } from './cases.js';
import { hostileText, SEEDED } from './hostile-text.js';

function asTyped(body: string): string[] {
  return [body, `\ufeff${body.replace(/\r?\n/g, '\r\n')}`, `\n\n${body.replace(/$/gm, ' ')}\n\n`];
}

describe('criteria', () => {
  it.each(casesIn<{ id: string; body: string; criteria: string[] }>('criteria.jsonl'))('$id', ({ body, criteria }) => {
    for (const typed of asTyped(body)) expect(parseIssue(typed)).toMatchObject({ criteria, umbrella: false });
  });

  it.each([
    ...['Erwartetes Verhalten', 'Ожидаемое поведение', '예상 동작', 'Comportamento esperado', 'Critères d’acceptation'],
    ...[
      '验收标准',
      '受け入れ条件',
      'Beklenen davranış',
      '期望的结果 Expected result',
      'Résultat attendu / Expected result',
    ],
    ...[
      'Expected Results (optional)',
      ':white_check_mark: Done when',
      'What should have happened?',
      'Describe the expected behavior',
    ],
    ...[
      'What did you expect to see?',
      'Desired behaviour',
      'What is the expected behavior? Why is that the expected behavior?',
    ],
  ])('are found under %j, however it is set off', (label) => {
    for (const line of [`## ${label}`, `**${label}**`, `<h3>${label}</h3>`, `<b>${label}:</b>`, `${label}\n---`]) {
      expect(parseIssue(`It fails.\n\n${line}\nIt works.\n\n## Logs\nnone`).criteria, line).toEqual(['It works.']);
    }
  });

  it.each([
    ['## Acceptance criteria\n### API\n- a\n\n**UI**\n- b\n### Notes\n- c', ['a', 'b']],
    ['1. Open it\n2. Save\n   - Expected: a\n   - Actual: b', ['a']],
    ['> **Expected**: a\n> **Actual**: b', ['a']],
    ['**Expected** - a\n\nThanks!', ['a']],
    ['期望结果：保存成功\n实际结果：报错', ['保存成功']],
    ['<details><summary>Definition of done</summary><ul><li>a</li><li>b</li></ul></details>\n\nc', ['a', 'b']],
    ['### Expected behavior\n\nIt prints:\n\n```\n5\n```\n\nIt exits with 0.', ['It exits with 0.']],
    ['## Acceptance criteria\n- [ ] a\n- [x] I have read the contributing guide\n- [ ] ~~b~~\n- [ ] c', ['a', 'c']],
    [
      '## Requirements\n- Exports keep their order\n- Does the import still work?',
      ['Exports keep their order', 'Does the import still work?'],
    ],
    ['## Unexpected behavior\nIt hangs.\n## Expected vs actual\nb\n## System requirements\n- Linux', []],
    ['The log says:\n\nTypeError: expected a string\nExpected 2 arguments, got 1', []],
  ])('of %j', (body, criteria) => expect(parseIssue(body).criteria).toEqual(criteria));

  it('are found after a long log, and not inside it', () => {
    const log = '- ## Expected\n\n## Expected\n- no [*] <_>\n'.repeat(1500);
    expect(parseIssue(`\`\`\`\n${log}\`\`\`\n## Expected\nIt **works**.`).criteria).toEqual(['It works.']);
  });
});

describe('umbrellas', () => {
  const cases = casesIn<{ id: string; body: string; umbrella: boolean; first_open_item: string | null }>(
    'umbrella.jsonl',
  );

  it.each(cases)('$id', ({ body, umbrella, first_open_item }) => {
    for (const typed of asTyped(body))
      expect(parseIssue(typed)).toMatchObject({ umbrella, firstOpenItem: first_open_item });
  });

  it.each([
    ['## Bug 1: ~~Slow~~ (fixed)\n## Bug 2: Wrong sum\n### Steps\n1. a\n2. b', 'Wrong sum'],
    ['Two unrelated problems:\n\n* Icons blur\n* Tabs vanish', 'Icons blur'],
    ['发现以下几个问题：\n\n1. 导出失败\n2. 图标模糊', '导出失败'],
    ['### Tasks\n- [x] #1\n- [ ] #2', '#2'],
    ['- Parser\n  - [x] #1\n  - [ ] #2', '#2'],
    ['### Related issues\n- [ ] #1\n- [ ] #2', null],
    ['### Where does it happen?\n- [x] Chrome on a phone\n- [ ] Safari on a laptop', null],
    ['It leaks.\n\n- [ ] Close the file\n- [ ] Add a test\n- [ ] Update the docs', null],
    ['- [x] I have searched the existing issues\n- [ ] I am using the latest version', null],
    ['The cache never expires. This causes two problems:\n\n1. Memory grows\n2. Pages go stale', null],
    ['I hit some problems.\n\nTo reproduce:\n1. Open it\n2. Close it', null],
  ])('of %j', (body, firstOpenItem) => {
    expect(parseIssue(body)).toMatchObject({ umbrella: firstOpenItem !== null, firstOpenItem });
  });
});

describe('visibleText', () => {
  it.each([
    ['a <!-- x --> b\n\n<!--\n\nx\n\n-->\nc', 'a  b\n\n\nc'],
    ['a\n\n<!-- x\n\n# x', 'a\n\n'],
    ['<div><!-- x\n\nx --> a', '<div> a'],
    ['a\u200b\u202e\u{e0041}\u00ad\x00b', 'ab'],
    ['[//]: # (x)\n\n[a]\n\n[a]: http://e.test', '\n\n[a]\n\n[a]: http://e.test'],
    ['`a\u{e0041}\u{e0042}`', '`a`'],
  ])('hides what the page hides in %j', (body, visible) => expect(visibleText(body)).toBe(visible));

  it.each([
    '```html\r\n<!-- a\u200b -->\r\n```',
    '`<!--` and `-->`',
    '    <!-- a -->',
    'a <!-- b\n\nc -->',
    '👩‍💻 ❤️ می‌شود',
  ])('leaves %j as it is', (body) => expect(visibleText(body)).toBe(body));
});

describe('a hostile body', () => {
  it.each(['>', '- ', '[', '*a ', '[a](', '<!--', '`a``', '|', 'a\n=\n', ' '])('of 256 KB of %j is read', (unit) => {
    const body = `## Expected\nIt works.\n## Logs\n${unit.repeat(262_144 / unit.length)}`;
    expect(parseIssue(body).criteria).toEqual(['It works.']);
  });

  it('cannot hide a comment behind its size', () => {
    expect(visibleText(`${'[*a'.repeat(9000)} <!-- hidden -->\n${'\n'.repeat(30_000)}<!-- hidden -->`)).not.toContain(
      'hidden',
    );
  });

  it('gives criteria of one line each, whatever it holds', () => {
    const property = fc.property(hostileText, (text) => {
      for (const criterion of parseIssue(`## Expected\n${text}`).criteria) expect(criterion).toMatch(/^\S(?:.*\S)?$/);
    });
    fc.assert(property, SEEDED);
  });
});
