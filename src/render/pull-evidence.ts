/**
 * The blocks of a pull request's body that report checks and proof. They are rewritten whenever its head or base
 * changes.
 */

import { inconclusiveChecks } from '../core/checks/checks.js';
import type { PublishedPictures } from '../core/checks/pictures.js';
import { type Basis, basisKey } from '../core/ledger/basis.js';
import type { PlanRecord } from '../core/plan/plan.js';
import type { Change, NewDependencies, Validation } from '../core/results/index.js';
import type { TesterReport } from '../core/review/blind-tests.js';
import { codeSpan, inline } from '../text/escape.js';
import { checksTable } from './checks.js';
import { dependencyList } from './dependencies.js';
import { hunksText } from './hunks.js';
import { blocks, bullets, link, shortSha } from './markdown.js';
import { picturesLine } from './pictures.js';
import { proofHeadline, proofRuns, testChangesText } from './proof.js';
import { truncateList } from './size-limits.js';
import { criteriaLines, testerHeadline } from './tester.js';
import { uncheckedWarning, warning } from './unchecked.js';

const MAX_LISTED = 20;
const MAX_CRITERIA_LENGTH = 10_000;

export interface EvidenceFacts {
  basis: Basis;
  contract: PlanRecord | null;
  change: Pick<Change, 'files' | 'extras'>;
  dependencies: NewDependencies[];
  validation: Validation;
  logUrl: string;
  pictures?: PublishedPictures | undefined;
  /** Why a recheck failed. It is set only then, since our own commits are not published if they fail. */
  failure?: string | undefined;
}

type BlockName = 'unchecked' | 'proof' | 'test-plan' | 'criteria';
const startMarker = (name: BlockName): string => `<!-- fix-issue:${name} -->`;
const endMarker = (name: BlockName): string => `<!-- /fix-issue:${name} -->`;
const block = (name: BlockName, text: string): string => blocks(startMarker(name), text, endMarker(name));

const STAMP = /<!-- fix-issue:test-plan -->\s+<!-- fix-issue:checked basis=(\w+) settled=(\w+) -->/;
const OPENING_MARKER = /^<!-- fix-issue:pull[^>]*-->/;

/**
 * Reads the test plan's hidden stamp: which change it is about, and whether all checks were conclusive and none failed.
 */
export function evidenceStampOf(body: string): { basis: string; settled: boolean } | undefined {
  const [, basis, settled] = STAMP.exec(body) ?? [];
  return basis ? { basis, settled: settled === 'true' } : undefined;
}

const pathList = (files: string[]): string =>
  `${files.slice(0, MAX_LISTED).map(codeSpan).join(', ')}${files.length > MAX_LISTED ? ` and ${files.length - MAX_LISTED} more` : ''}`;

const headAgainstBase = ({ head, base }: Basis): string => `${shortSha(head ?? '')} against ${codeSpan(base)}`;

/** For the very top of the body. Empty when there is nothing to warn of. */
export function warningBlock({ basis, validation, failure }: EvidenceFacts): string {
  const text = failure
    ? warning(`**This change fails its checks or its proof,** on ${headAgainstBase(basis)}. ${inline(failure)}`)
    : uncheckedWarning(validation.checks);
  return text && block('unchecked', text);
}

export function proofBlock({ validation: { proof } }: EvidenceFacts): string {
  return proof ? block('proof', proofHeadline(proof)) : '';
}

export function testPlan({
  basis,
  contract,
  change,
  dependencies,
  validation,
  logUrl,
  pictures,
}: EvidenceFacts): string {
  const planned = contract?.plan.tasks.flatMap(({ files }) => files);
  const unplanned = planned?.length
    ? change.files.map(({ path }) => path).filter((path) => !planned.includes(path))
    : [];
  const where = validation.sandboxed ? 'in the sandbox' : 'without the sandbox';
  const log = /^https?:/.test(logUrl) ? ` (${link('full log', logUrl)})` : '';
  const { setup } = change.extras;
  const settled = validation.passed && inconclusiveChecks(validation.checks).length === 0;
  return blocks(
    startMarker('test-plan'),
    `<!-- fix-issue:checked basis=${basisKey(basis)} settled=${settled} -->`,
    `Run by fix-issue on a clean checkout of ${shortSha(basis.head ?? '')}, ${where}${log}:`,
    checksTable(validation.checks, contract?.plan.ciOnly),
    validation.proof && proofRuns(validation.proof),
    picturesLine(pictures),
    hunksText(validation.hunks),
    testChangesText(validation.testChanges ?? []),
    setup && `The implementer changed the setup to: ${setup.map(codeSpan).join(', ') || 'nothing'}`,
    unplanned.length > 0 && `Changed, though the plan did not name them: ${pathList(unplanned)}`,
    dependencyList(dependencies),
    endMarker('test-plan'),
  );
}

/** Splits the body around a block. Undefined if it has no such block. */
function splitAtBlock(body: string, name: BlockName): { before: string; inside: string; after: string } | undefined {
  const start = body.indexOf(startMarker(name));
  const end = body.indexOf(endMarker(name), start);
  if (start < 0 || end < 0) return undefined;
  return {
    before: body.slice(0, start),
    inside: body.slice(start + startMarker(name).length, end),
    after: body.slice(end + endMarker(name).length),
  };
}

/** Replaces a block. If a person has removed it, it is not put back. */
function withBlock(body: string, name: BlockName, text: string): string {
  const parts = splitAtBlock(body, name);
  return parts ? parts.before + text + parts.after : body;
}

/** Sets the warning. Unlike the other blocks it is added if missing, but only to a body that we wrote. */
function withWarning(body: string, text: string): string {
  const parts = splitAtBlock(body, 'unchecked');
  if (parts) return (text ? parts.before + text : parts.before.trimEnd()) + parts.after;
  return text ? body.replace(OPENING_MARKER, (marker) => blocks(marker, text)) : body;
}

/**
 * Two versions of the body with the results of a later validation: a full one, and one without the test plan, in case a
 * person's text leaves no room for it. Only our own blocks are rewritten.
 */
export function bodiesWithEvidence(body: string, facts: EvidenceFacts): string[] {
  const headed = withWarning(withBlock(body, 'proof', proofBlock(facts) || block('proof', '')), warningBlock(facts));
  const isEmpty = !splitAtBlock(headed, 'test-plan')?.inside.trim();
  const short = isEmpty ? headed : withBlock(headed, 'test-plan', block('test-plan', 'See the status comment.'));
  return [withBlock(headed, 'test-plan', testPlan(facts)), short];
}

export const hasCriteria = (body: string): boolean => splitAtBlock(body, 'criteria') !== undefined;

/** Lists each criterion with its test. The list ends the test plan, so it goes when that is rewritten for another head. */
export function bodyWithCriteria(body: string, report: TesterReport): string {
  const lines = truncateList(criteriaLines(report), MAX_CRITERIA_LENGTH, 'more criteria, which the review lists');
  const text = block('criteria', blocks(testerHeadline(report), bullets(lines)));
  if (hasCriteria(body)) return withBlock(body, 'criteria', text);
  return body.replace(endMarker('test-plan'), (marker) => blocks(text, marker));
}

/** The body with its outdated checks and proof removed. The blocks stay, for the next results. */
export function bodyWithoutEvidence(body: string, basis: Basis): string {
  const text = `**Not checked.** There are no results here for ${headAgainstBase(basis)}. The status comment says what is next.`;
  const withoutProof = withBlock(body, 'proof', block('proof', ''));
  const emptied = withBlock(
    withoutProof,
    'test-plan',
    block('test-plan', 'The earlier results were for another head or base.'),
  );
  return withWarning(emptied, block('unchecked', warning(text)));
}
