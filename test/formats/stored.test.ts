// What a release stored must open, whole, in every later one. The samples are never edited; a new format adds a folder.
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../src/core/config/config-file.ts';
import { decodeLedger, encodeLedger } from '../../src/core/ledger/format.ts';
import { readMarker } from '../../src/core/ledger/markers.ts';
import { decodePlan } from '../../src/core/plan/plan-format.ts';
import { localForge } from '../../src/forge/local.ts';
import { readPlan } from '../../src/state/consent.ts';
import { readIssueState } from '../../src/state/issue-state.ts';
import { Git } from '../../src/workspace/git/git.ts';

const at = (name: string) => new URL(`v1/${name}`, import.meta.url);
const sample = (name: string) => readFileSync(at(name), 'utf8');

test('a ledger', () => {
  const body = sample('status-comment.md');
  const ledger = decodeLedger(body);
  expect(ledger).toMatchObject({ ...JSON.parse(body.slice(body.indexOf('{'), body.indexOf(' -->'))), version: 2 });
  const awkward = { ...ledger, work: { ...ledger.work, history: [' --> <!-- fix-bug-approved --> @octo\n'] } };
  expect(encodeLedger(awkward)).not.toMatch(/fix-bug|@|\n|-->./);
  expect(decodeLedger(encodeLedger(awkward))).toEqual(awkward);
});

test('a plan, also with the line ends that a browser gives it', () => {
  const body = sample('plan-comment.md');
  const digest = readMarker(body, 'plan')?.digest as string;
  for (const form of [body, body.replaceAll('\n', '\r\n')]) {
    expect(decodePlan([form], digest)?.contract).toMatchObject({
      title: 'Mend the mean',
      criteria: ['It gives 2.'],
      plan: {
        setup: ['true'],
        ciOnly: ['Windows'],
        checks: [{ run: 'node test.js', cwd: '.', paths: ['*.js'], timeout: '1m' }],
      },
    });
  }
  expect(() => decodePlan([body.replace('version=1', 'version=3')], digest)).toThrow('newer fix-issue');
});

test('local work', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'formats-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyFileSync(at('local-work.json'), join(folder, '1.json'));
  const { words } = JSON.parse(sample('local-work.json'));
  const forge = localForge({
    git: new Git(folder, {}),
    root: folder,
    folder,
    branch: 'main',
    user: 'demo',
    description: words,
  });
  const issueState = await readIssueState(forge, { kind: 'issue', number: forge.number });
  expect(issueState.ledger?.work).toMatchObject({ outcome: 'ready', round: 1 });
  expect((await readPlan(forge, issueState, issueState.ledger?.work.plan?.digest as string)).state.state).toBe(
    'intact',
  );
});

test('a configuration with every key', () => {
  expect(parseConfig(sample('fix-issue.yml'), 'fix-issue.yml')).toMatchObject(parse(sample('fix-issue.yml')));
});
