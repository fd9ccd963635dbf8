/** Renders what the tester's tests showed: each criterion with its test, and then the other tests. */

import {
  type CriterionResult,
  criterionResults,
  isFailure,
  type TesterReport,
  type TestStatus,
} from '../core/review/blind-tests.js';
import { inline } from '../text/escape.js';
import { blocks, bullets, counted, folded, link } from './markdown.js';

type Test = TesterReport['tests'][number];

const MARKS: Record<CriterionResult['result'], string> = { 'borne-out': '✅', failed: '❌', untested: '➖' };

const ON_HEAD: Record<TestStatus, string> = {
  passed: 'passes here',
  failed: '**fails here**',
  overruled: 'was overruled as a wrong test',
  'not-seen': 'was not seen to run here',
};

const UNSANDBOXED = 'The sandbox is off, so only its instructions kept the tester from looking for the change.';

function testText({ title, onBase, status }: Test): string {
  const before = isFailure(onBase) ? 'fails' : onBase === 'ran-no-test' ? 'does not run' : 'passes';
  return `${inline(title)} (${before} on the base, ${ON_HEAD[status]})`;
}

/** One line for each criterion. */
export function criteriaLines(report: TesterReport): string[] {
  return criterionResults(report).map(
    ({ criterion, result, tests }) =>
      `${MARKS[result]} ${inline(criterion)} → ${tests.map(testText).join('; ') || 'no independent test'}`,
  );
}

/** The result in a sentence or two. */
export function testerHeadline({ tests, why }: TesterReport): string {
  const count = (wanted: TestStatus): number => tests.filter(({ status }) => status === wanted).length;
  const reason = why ? ` ${inline(why)}` : '';
  if (tests.length === 0) return `**No independent test.**${reason}`;
  const totals = [
    count('passed') > 0 && `${count('passed')} passed`,
    count('failed') > 0 && `${count('failed')} failed`,
    count('overruled') > 0 && `${count('overruled')} overruled`,
    count('not-seen') > 0 && `${count('not-seen')} not seen to run`,
  ].filter(Boolean);
  const label =
    count('passed') + count('failed') > 0 ? '**Independent tests,**' : '**No independent test** counts. Tests';
  return `${label} written without sight of the change: ${totals.join(', ')}.${reason}`;
}

/** The tests that no criterion's line shows, and where all the tests are kept. */
export function otherTestsBlock(report: TesterReport): string {
  const { tests, location, unsandboxed } = report;
  const shown = criterionResults(report).flatMap((result) => result.tests);
  const others = tests.filter((test) => !shown.includes(test));
  const notes = [
    /^https?:/.test(location ?? '') && `${link('The tests', location)} are not committed.`,
    unsandboxed && UNSANDBOXED,
  ].filter(Boolean);
  return blocks(
    others.length > 0 &&
      folded(counted(others.length, shown.length > 0 ? 'other test' : 'test'), bullets(others.map(testText))),
    notes.length > 0 && `<sub>${notes.join(' ')}</sub>`,
  );
}
