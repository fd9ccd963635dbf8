import { expect, test } from 'vitest';
import { parseIssue } from '../../../src/text/issue.js';
import { casesIn } from './cases.js';

/** For each kind of text, a body with it in its usual place, and the criteria of that body. */
const PLACED: Record<string, (text: string) => [string, string[]]> = {
  labels: (text) => [`### What happened?\n\nIt hangs.\n\n### ${text}\n\nIt ends.\n\n### Version\n\n2.1`, ['It ends.']],
  otherLabels: (text) => [`### ${text}\n\nIt ends.`, []],
  placeholders: (text) => [`**Expected behavior**\n${text}\n\n**Logs**\nnone`, []],
  answers: (text) => [`### Expected behavior\n\n${text}`, [text]],
  attestations: (text) => [`### Requirements\n\n- [x] ${text}`, []],
};

test.each(casesIn<{ kind: string; texts: string[] }>('template-words.jsonl'))('$kind are known', ({ kind, texts }) => {
  for (const text of texts) {
    const [body = '', criteria] = PLACED[kind]?.(text) ?? [];
    expect.soft(parseIssue(body).criteria, text).toEqual(criteria);
  }
});

test('criteria are found in the layouts that people use, with either line ending', () => {
  for (const { id, body, criteria } of casesIn<{ id: string; body: string; criteria: string[] }>('layouts.jsonl')) {
    for (const typed of [body, body.replaceAll('\n', '\r\n')])
      expect.soft(parseIssue(typed), id).toMatchObject({ criteria, umbrella: false });
  }
});

test('a list of separate bugs is told from other lists', () => {
  type Case = { id: string; body: string; umbrella: boolean; first_open_item: string | null };
  for (const { id, body, umbrella, first_open_item } of casesIn<Case>('umbrella-layouts.jsonl'))
    expect.soft(parseIssue(body), id).toMatchObject({ umbrella, firstOpenItem: first_open_item });
});
