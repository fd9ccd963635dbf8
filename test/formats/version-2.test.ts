// The samples of format 2. As with those of format 1, they are never edited.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../src/core/config/config-file.ts';
import { basisKey, currentValidation } from '../../src/core/ledger/basis.ts';
import { decodeLedger } from '../../src/core/ledger/format.ts';
import { readMarker } from '../../src/core/ledger/markers.ts';
import { decodePlan } from '../../src/core/plan/plan-format.ts';
import { evidenceStampOf } from '../../src/render/pull-evidence.ts';
import { withOverflowRead } from '../../src/state/overflow.ts';

const sample = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');
const storedIn = (body: string) => JSON.parse(body.slice(body.indexOf('{'), body.indexOf(' -->')));

test.each(['status-comment.md', 'overflowing-status-comment.md'])('the ledger in %s opens whole', (name) => {
  const body = sample(`v2/${name}`);
  expect(decodeLedger(body)).toMatchObject(storedIn(body));
});

test('findings that are stored in a further comment come back', () => {
  const ledger = decodeLedger(sample('v2/overflowing-status-comment.md'));
  const whole = withOverflowRead(ledger, [{ id: 2001, body: sample('v2/overflow-comment.md') }]);
  expect(whole?.work.review?.findings).toHaveLength(70);
  expect(whole?.work).toMatchObject({ unjudged: [{ id: 'correctness-2.1' }], dismissed: [{ id: 'correctness-1.4' }] });
});

test('the markers of a pull request and its review name the ledger’s head and base', () => {
  const basis = basisKey(decodeLedger(sample('v2/status-comment.md')).work);
  expect(evidenceStampOf(sample('v2/pull-request.md'))).toEqual({ basis, settled: true });
  expect(readMarker(sample('v2/review.md'), 'review')).toMatchObject({ basis, clean: 'true' });
});

test('checks that format 1 recorded are kept, but are not taken for those of a known base', () => {
  const [old, recent] = ['v1', 'v2'].map((folder) => decodeLedger(sample(`${folder}/status-comment.md`)).work);
  expect(old.validation).toMatchObject({ head: old.head, checks: [{ status: 'passed' }] });
  expect(currentValidation({ ...old, mergeBase: recent.mergeBase })).toBeNull();
  expect(currentValidation(recent)).toBe(recent.validation);
});

test('the ledger in local work of format 1 opens whole too', () => {
  const { body } = JSON.parse(sample('v1/local-work.json')).comments[0];
  expect(decodeLedger(body)).toMatchObject({ ...storedIn(body), version: 2 });
});

test('a plan whose check names its reports', () => {
  const body = sample('v2/plan-comment.md');
  const { digest, version } = readMarker(body, 'plan');
  expect(version).toBe('2');
  expect(decodePlan([body], digest)?.contract.plan.checks).toMatchObject([{ report: ['reports/*.xml'] }]);
});

test('a configuration with the keys that came with format 2', () => {
  const text = sample('v2/fix-issue.yml');
  expect(parseConfig(text, 'fix-issue.yml')).toMatchObject(parse(text));
});
