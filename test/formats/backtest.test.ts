// A backtest's record must open whole in every later release, and what it paid for must be found under the same names.

import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attemptName, resetIgnoredSettings, systemName } from '../../src/cli/backtest/names.ts';
import { ReviewStore, reviewName } from '../../src/cli/backtest/review/record.ts';
import { scoreOf } from '../../src/cli/backtest/score.ts';
import { BacktestStore } from '../../src/cli/backtest/store.ts';
import { parseConfig } from '../../src/core/config/config-file.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';

const SAMPLE = new URL('v1/backtest.json', import.meta.url);
const FIRST = 'review: none\nsetup: none\nchecks: { test: sh run-tests.sh }\nbudget: 2\nsandbox: none\n';
const SECOND = `${FIRST}models: { implementer: claude-sonnet-5-5 }\n`;

const settings = (text: string, lenses = {}) => ({ config: resetIgnoredSettings(parseConfig(text, 'sample')), lenses });

test('a record opens whole, and its attempts and their grades are found again', () => {
  const folder = temporaryFolder();
  copyFileSync(SAMPLE, join(folder, 'backtest.json'));
  const { record } = new BacktestStore(folder);
  expect(record).toMatchObject(JSON.parse(readFileSync(SAMPLE, 'utf8')));

  const [trial] = Object.values(record.verdicts).flatMap((verdict) => (verdict.kept ? verdict.trial : []));
  const statement = record.statements[trial.fix];
  const subject = { id: trial.fix.slice(0, 10), title: '', base: trial.base, statement, past: { date: '', trial } };
  const names = [FIRST, SECOND].map((text) => attemptName(subject, settings(text)));
  expect(names).toEqual(['1e5eb3a2e3-3baac5982d', '1e5eb3a2e3-2eb080e7b3']);
  expect(names.map((name) => scoreOf(subject, record.attempts[name]).resolved)).toEqual([true, false]);
});

test('the same settings keep their name, however they are spelt', () => {
  const lenses = { 'b.md': 'Look.', 'a.md': 'Read.' };
  expect(systemName(settings('review: [scope, b.md]\nallow: { hosts: a.example }', lenses))).toBe('fix-issue-40b08507');
  for (const text of ['', 'budget: $15\nci: none\nreviewers: octocat'])
    expect(systemName(settings(text))).toBe('fix-issue-06d303a9');
});

test('the reviews of `--review` open, and are found again', () => {
  const { reviews } = new ReviewStore(join(import.meta.dirname, 'v2'));
  const review = reviews[reviewName('1e5eb3a2e3'.repeat(4), settings(''))];
  expect(review).toMatchObject({ state: 'ended', cost: 0.42, findings: [{ file: 'mean.js', line: 1 }] });
});
