import { z } from 'zod';
import type { CheckResult } from '../../core/checks/checks.js';
import type { Proof } from '../../core/checks/proof.js';
import { groupByKind, type TestChange } from '../../core/checks/test-changes.js';
import { globMatcher } from '../../core/config/globs.js';
import { type HunkReport, notKnownByReason, placeText, unlistedHunks } from '../../core/hunks/schema.js';
import type { ReviewOrder } from '../../core/results/index.js';
import { dismissalId } from '../../core/review/dismissal.js';
import { Finding } from '../../core/review/findings.js';
import type { CustomLens } from '../../core/review/lens-file.js';
import type { Lens } from '../../core/review/lenses.js';
import { cutMiddle } from '../../text/cut.js';
import type { Patch } from '../../text/diff-parts.js';
import { hasMarks, MARKS_EXPLAINED } from '../../text/visible-diff.js';
import type { DiffSince } from '../../workspace/diff/diff-since.js';
import type { BaseHistory } from '../../workspace/git/base-history.js';
import type { Guides } from '../../workspace/project/guides.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { conventionsSection, issueSection, joinParagraphs, section } from '../briefing.js';
import type { Task } from '../loop.js';
import { diffTool } from '../tools/diff.js';
import { historyTool } from '../tools/history.js';
import { readingTools } from '../tools/reading.js';
import type { Tool } from '../tools/tool.js';
import { lensPrompt } from './lenses.js';
import { AS_MARKDOWN, IN_ISSUE_LANGUAGE } from './output-rules.js';

export const SEVERITIES = `CRITICAL: data loss, a security hole, or the main use broken.
HIGH: a wrong result or a crash that real use will meet, the issue's goal missed, or its fix left with no test that would catch a relapse.
MEDIUM: a fault in a rare case, a gap in the tests, a written rule broken, or docs made untrue.
LOW: small and optional.`;

const REVIEWER = `You review a change to a repository, through one lens. Other reviewers have the other lenses. The checkout is at the
change's head; you can read it, but not run or change anything. The briefing's \`issue\` says what the change is for. It may
be the author's own description, and is then no evidence of what the code does.

Report only faults that this change brings in or was meant to fix, and only after reading enough around the diff to be
sure. A judge will try to refute each finding, and a false one costs a maintainer's time. Taste is not a finding. A good
change has none, and an empty list is then the right answer.

Code discards a finding whose quotation is not in the file that it names. Give each a repro if there can be one. Where
a few lines can show wrong behaviour, give them as \`script\` too: the harness runs it, and the judge sees what it did.
Report each fault once, and all that you find, however many: one that you leave out may never be found again.
Confidence is the chance, out of 100, that the fault is real. Severity is what it costs if it is:
${SEVERITIES}

${AS_MARKDOWN}
${IN_ISSUE_LANGUAGE}`;

const IN_PARTS = `The change is too large for one review, and the diff in the briefing is one part of it; a long file may go on in another.
Other reviewers have the other parts. Report only faults of this part. The checkout holds the whole change, so look there
before you call a fix, a caller or a test missing.`;

const SINCE_LAST_REVIEW = `This is a later review. An earlier commit of this change was reviewed, and the briefing's diff runs from that commit to
the head, so a line that it removes may be the change's own. Apply your lens to that diff. Look for faults in the new lines,
for what they break in the rest of the change, and for a fix, a guard or a test that they take back. An edit that answers a
known finding is new code too, and can have a fault of its own.

The rest of the change is in the checkout, and the \`diff\` tool shows all of it against the base. Look there before you call a
fix, a caller or a test missing. The briefing's other sections are about the whole change. Do not go through the parts that
were reviewed again, but report a fault that you come across in them.`;

const ON_NOTES = `The notes tell you what the project wants. But do not leave a fault out, or rate it lower, because a note accepts it: report it,
and say in a sentence whether the note's reason holds here. The judge decides, and people are shown what a note ruled out.
People do not see the ids, so refer to a note by its words.`;

const NOTHING_RUNS = "None of this change's code will be run, so give no `script`.";

export const LOCK_SUMMARIES = `For a lock file, the diff has a line for each changed package in place of the file's own lines. New versions are routine, and
no finding unless you can show what they break here. What deserves a finding is a change that nothing in the issue or the
manifest explains: a package that now comes from another registry, address or repository, a checksum that changed or went
missing while the version stayed, a downgrade, or a name that imitates another. Such a change needs no repro:
its line of the summary is the evidence, and is what a finding quotes.`;

const MAX_PATHS = 20_000;

const Findings = z.object({ findings: z.array(Finding) });

export interface ReviewBrief {
  order: ReviewOrder;
  diff: string;
  leftOut: string[];
  /** The lock files that `diff` has a summary of. */
  lockFiles: string[];
  guides: Guides;
  history: BaseHistory;
  ownLenses: CustomLens[];
  testChanges: TestChange[];
  /** Set when `diff` is only a part of the change. */
  part?: { name: string; elsewhere: string[] };
  /** Set when `diff` is only what changed since the last complete review, whose head this is. */
  since?: Pick<DiffSince, 'fromBase' | 'moved' | 'unchanged'> & { head: string; whole: Patch[] };
}

function proofAsText({ verdict, why, run, symptom, files, red, tests = [], readsSource = [] }: Proof): string {
  if (verdict !== 'proven') return `Not proven. ${why}`;
  const state = `the base with the test's lines in ${files.join(', ') || 'no file'}`;
  return joinParagraphs(
    `\`${run}\` passes with the change. On ${state}, it fails${symptom ? ` with "${symptom}"` : ''}:\n${red?.digest}`,
    tests.length > 0 && `These tests failed there and pass now: ${tests.join('; ')}`,
    readsSource.length > 0 &&
      `The test seems to read the source text of ${readsSource.join(', ')}, and code could not tell whether it runs it too. Does it check what the code does, or only search its text? If it only searches the text, the fix has no test, and that is a HIGH finding.`,
  );
}

const CHECK_STATUSES: Record<CheckResult['status'], string> = {
  passed: 'passed',
  failed: 'failed',
  'failing-before': 'fails, and failed in the same way on the base',
  inconclusive: 'fails, also on the base, and nothing shows that the change adds no failure',
  'no-tests': 'ran no test',
  'not-needed': 'not run, since none of its paths changed',
};

function checkResultText({ name, run, cwd, added, status, why, tests, missingTests = [] }: CheckResult): string {
  const lines = [
    `${name}${cwd ? ` (in ${cwd})` : ''}${added ? ' (added with the change)' : ''}: ${run}`,
    `Result: ${CHECK_STATUSES[status]}.${why ? ` ${why}` : ''}`,
    tests && `Tests: ${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped.`,
    missingTests.length > 0 && `Run on the base, and gone now: ${missingTests.join('; ')}`,
  ];
  return lines.filter(Boolean).join('\n  ');
}

function checksSection({ exam, checkResults = [] }: ReviewOrder): string {
  if (checkResults.length > 0)
    return section('checks', checkResults.map(checkResultText).join('\n'), 'as the harness ran them on this head');
  const commands = exam?.checks.map(({ name, run }) => `${name}: ${run}`).join('\n');
  return section('checks', commands, 'the harness has not run them on this head');
}

function hunksAsText(report: HunkReport): string {
  const { untested, commands, explanation } = report;
  return joinParagraphs(
    untested.length > 0 &&
      `${commands.join(' and ')} still passed without each of the hunks that start at: ${untested.map(placeText).join(' ')}`,
    untested.length > 0 && explanation && `The author's answer, which is no evidence: ${explanation}`,
    ...notKnownByReason(report).map(({ reason, places }) => `Not known, because ${reason}: ${places.join(' ')}`),
    unlistedHunks(report) > 0 && `${unlistedHunks(report)} more are untested or not known.`,
  );
}

function dismissedText({ dismissed = [] }: ReviewOrder): string {
  const entries = dismissed.map(({ file, title, quote, explanation, withdrawn }, index) =>
    [
      `${dismissalId(index)}, in ${file}: ${title}`,
      quote && `Code: ${quote}`,
      explanation,
      withdrawn && `Withdrawn: ${withdrawn.reason}`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
  return joinParagraphs(...entries);
}

function sinceSections({ whole, fromBase, moved }: NonNullable<ReviewBrief['since']>): string {
  const list = (lines: string[]): string => cutMiddle(lines.join('\n'), MAX_PATHS);
  return joinParagraphs(
    section('moved', list(moved.map(({ from, to }) => `${from} -> ${to}`)), 'since that review'),
    section('from-base', list(fromBase), 'for these files, the diff above is the whole change against the base'),
    section('whole-change', list(whole.map(({ path }) => path)), 'all of its files; the `diff` tool shows them'),
  );
}

/** The tools with which reviewers and the judge read. */
export function reviewTools(tree: Tree, { history, since }: ReviewBrief): Tool[] {
  return [...readingTools(tree), historyTool(history), ...(since ? [diffTool(since.whole)] : [])];
}

export function changeSections({ order, diff, leftOut, guides, part, since, testChanges }: ReviewBrief): string {
  const altered = groupByKind(testChanges).map(
    ({ label, places, more }) => `${label}: ${places.join(' ')}${more > 0 ? ` and ${more} more files` : ''}`,
  );
  return joinParagraphs(
    issueSection(order.issue),
    section('agreed', order.agreed, 'what the maintainer approved or asked for'),
    section(
      'dismissed',
      dismissedText(order),
      'a maintainer has dismissed these, or the judge has withdrawn them; the same fault in other words is no finding, but another fault in the same code is',
    ),
    conventionsSection(guides),
    section(
      'setup',
      order.exam?.setup.join('\n'),
      order.checkResults ? 'ran before the checks, and runs before any script' : 'runs before any script',
    ),
    checksSection(order),
    section(
      'diff',
      diff || (since && 'No file to review has changed.'),
      [since && 'only what changed since the last complete review', part?.name].filter(Boolean).join('; '),
    ),
    since && sinceSections(since),
    hasMarks(diff) && section('diff-marks', MARKS_EXPLAINED),
    section(
      'proof',
      order.proof && proofAsText(order.proof),
      'what the harness saw; a test that misses the reported fault is a finding',
    ),
    section(
      'untested-hunks',
      order.hunks && hunksAsText(order.hunks),
      'code took each hunk out in turn; one is a finding only if it is needless, or is behaviour that deserves a test',
    ),
    section('test-changes', altered.join('\n'), 'found by code; each is a finding unless the work calls for it'),
    section('elsewhere', cutMiddle(part?.elsewhere.join('\n') ?? '', MAX_PATHS), 'changed too, but not in this part'),
    section(
      'left-out',
      cutMiddle(leftOut.join('\n'), MAX_PATHS),
      'generated and binary files that changed too; not yours to review',
    ),
  );
}

/**
 * What the pull request claims to do. Only the scope lens gets this, since the others should not rely on the author's
 * word.
 */
export function claimSections({ claims = [] }: ReviewOrder): string {
  return joinParagraphs(...claims.map(({ about, text }) => section('claim', text, about)));
}

/** Returns a test for whether the lens covers a file. */
export function coveredBy(lens: Lens, { ownLenses }: ReviewBrief): (path: string) => boolean {
  const paths = ownLenses.find(({ name }) => name === lens)?.paths ?? [];
  return paths.length > 0 ? globMatcher(paths) : () => true;
}

/**
 * A review through one lens. All lenses but scope get the same tools, prompt and briefing, so that they share one
 * cached prefix.
 */
export function reviewTask(
  lens: Lens,
  brief: ReviewBrief,
  resources: { tree: Tree; isQuoted(finding: Finding): Promise<boolean>; onBegin(): void },
): Task<z.infer<typeof Findings>> {
  const { earlier, unjudged = [] } = brief.order;
  const known = [...earlier, ...unjudged.filter(({ quote }) => quote)].map(({ file, title }) => `${file}: ${title}`);
  const own = brief.ownLenses.find(({ name }) => name === lens);
  const covers = coveredBy(lens, brief);
  let warned = false;
  return {
    role: 'reviewer',
    label: brief.part ? `${lens}, ${brief.part.name}` : lens,
    system: REVIEWER,
    tools: reviewTools(resources.tree, brief),
    result: Findings,
    briefing: joinParagraphs(
      changeSections(brief),
      section('files', brief.guides.layout),
      section('known', known.join('\n'), 'the judge rechecks these; do not repeat them'),
      lens === 'scope' && claimSections(brief.order),
    ),
    instruction: joinParagraphs(
      lensPrompt(lens, own),
      Boolean(brief.guides.notes?.notes.length) && ON_NOTES,
      brief.lockFiles.length > 0 && LOCK_SUMMARIES,
      brief.since && SINCE_LAST_REVIEW,
      brief.part && IN_PARTS,
      !brief.order.exam && NOTHING_RUNS,
    ),
    onBegin: resources.onBegin,
    async objection({ findings }) {
      for (const finding of findings) {
        if (!finding.repro && !finding.noReproBecause)
          return `"${finding.title}" needs a repro, or the reason for none.`;
        if (lens === 'conventions' && !finding.rule) return `"${finding.title}" must quote the rule that is broken.`;
        if (lens === 'scope' && !finding.rule) return `"${finding.title}" must quote the claim in \`rule\`.`;
        if (!covers(finding.file.replace(/^\.\//, '')))
          return `"${finding.title}" is in a file that your lens does not cover. Quote one that it does, or withdraw it.`;
      }
      // The model gets one chance to correct a misquotation, so that a real fault is not dropped because of it.
      const misquoted = [];
      for (const finding of warned ? [] : findings)
        if (!(await resources.isQuoted(finding))) misquoted.push(finding.title);
      warned = true;
      if (misquoted.length === 0) return undefined;
      return `The quotation is not in the named file for: ${misquoted.join('; ')}. Copy it exactly or withdraw the finding, and submit the whole list again.`;
    },
  };
}
