// Turns the failures of the tester's tests into findings, and the judge's rulings back into the tests' statuses.

import { cutEnd } from '../../text/cut.js';
import { type BlindRun, type BlindTest, statusOnHead } from './blind-tests.js';
import type { Candidate, ReproRun, Ruling } from './findings.js';
import { TESTER } from './lenses.js';
import type { ReviewRecord } from './review-record.js';

const REPRO_OUTCOMES = { failed: 'reproduced', passed: 'not reproduced', 'not-seen': 'passed' } as const;

function asReproRun(test: BlindTest, run: BlindRun): ReproRun {
  return {
    run: test.run,
    shows: test.title,
    outcome: REPRO_OUTCOMES[statusOnHead(test.base, run)],
    output: run.output,
  };
}

/** The finding for a test that fails on the head. It is located in the test, since the tester knows no changed line. */
export function findingForTest(
  test: BlindTest,
  run: BlindRun,
  { id, head, criteria }: { id: string; head: string; criteria: string[] },
): Candidate {
  const checked = test.criteria.flatMap((number) => criteria[number - 1] ?? []).join('; ');
  return {
    id,
    lens: TESTER,
    title: `Fails the test: ${test.title}`,
    file: test.path,
    line: 1,
    quote: '',
    explanation: test.because,
    rule: cutEnd(checked, 600) || null,
    repro: 'An independent test, written without sight of the change. It is not in the repository.',
    noReproBecause: null,
    basis: 'TRACED',
    severity: 'HIGH',
    confidence: 50,
    inDiff: false,
    ran: asReproRun(test, run),
    scriptFailedOn: head,
    test,
  };
}

/** An open finding with its test's run on this head. A pass on the very commit where it failed settles nothing. */
export function withTestRun(finding: Candidate, run: BlindRun | undefined, head: string): Candidate {
  if (!finding.test || !run) return { ...finding, ran: undefined };
  const ran = asReproRun(finding.test, run);
  if (ran.outcome === 'reproduced') return { ...finding, ran, scriptFailedOn: head };
  return { ...finding, ran: finding.scriptFailedOn === head ? { ...ran, outcome: 'passed' } : ran };
}

/**
 * The ids of the failing tests whose findings were refuted or dismissed. A test whose finding repeats one that is still
 * open is not among them, so it runs again after the fix.
 */
export function overruledTests(findings: Candidate[], rulings: Ruling[], open: ReviewRecord['findings']): string[] {
  return findings.flatMap(({ id, test, ran }) => {
    const { verdict, duplicateOf } = rulings.find((ruling) => ruling.id === id) ?? {};
    const isOpen = open.some((one) => one.id === id || (verdict === 'DUPLICATE' && one.id === duplicateOf));
    return test && ran?.outcome === 'reproduced' && !isOpen ? test.id : [];
  });
}
