import { describeRate } from '../core/checks/proof.js';
import type { Diagnosis, DiagnosisEnding } from '../core/diagnose/schema.js';
import type { Work } from '../core/ledger/ledger.js';
import { marker } from '../core/ledger/markers.js';
import type { Wording } from '../core/wording.js';
import { codeSpan, inline, prose } from '../text/escape.js';
import { blocks, bullets, link } from './markdown.js';
import { summariseProof } from './proof.js';
import { nextAfterHalt } from './status-text.js';

type DiagnosisResult = { ending: DiagnosisEnding; concerns: string[] };

/** Links the failing test's patch, for whoever takes over work that ended without a fix. */
export function redTestLine({ diagnosis, pull, halt }: Work): string | undefined {
  // For a vulnerability, the test would be an exploit.
  if (halt?.reason === 'vulnerability') return undefined;
  const patch = diagnosis?.found?.outcome === 'loop' && !pull && diagnosis.landing !== 'local' && diagnosis.found.patch;
  if (!patch) return undefined;
  return `The red test, for \`git apply\`: ${/^https?:/.test(patch) ? link('red-test.patch', patch) : codeSpan(patch)}`;
}

function reproductionText({ found }: Diagnosis): string {
  if (found?.outcome === 'no-loop') {
    const tried = found.tried.map(({ kind, why }) => `**${kind}:** ${inline(why)}`);
    return blocks(
      `**Symptom:** ${inline(found.symptom)}`,
      '**No loop went red, so there is no hypothesis.** Tried:',
      bullets(tried),
      '**What would help:**',
      prose(found.need.ask),
    );
  }
  if (found?.outcome !== 'loop') return 'No loop was seen red on a fresh checkout, so there is no hypothesis.';
  return bullets([
    `**Symptom:** ${inline(found.symptom)}`,
    `**Loop:** ${codeSpan(found.run)}, ${describeRate(found.rate)}`,
    `**What it takes:** ${inline(found.minimal)}`,
    `**First bad commit:** ${found.bisection ? inline(found.bisection) : 'not looked for, since the report names no good version'}`,
  ]);
}

/** This is a list because a table of sentences is unreadable on a phone. */
function hypothesesList({ lists }: Diagnosis): string | false {
  const lines = lists
    .flatMap(({ hypotheses }) => hypotheses)
    .map(({ cause, verdict, probe }) => `**${verdict}:** ${inline(cause)}${probe && ` (probe: ${inline(probe)})`}`);
  return lines.length > 0 && blocks('### Hypotheses', bullets(lines), '### Result');
}

function cleanUpLine({ leftovers }: Diagnosis): string | null {
  const undone = leftovers?.length ? `: ${leftovers.map(inline).join('; ')}` : '';
  return leftovers && `**Clean-up:** checked for debug lines and changed ignored files${undone || ', and found none'}.`;
}

const isFixedIn = ({ ending }: DiagnosisResult): boolean => ending === 'DONE' || ending === 'DONE_WITH_CONCERNS';

/** Whether the report has a line that says what to do next. */
export const reportHasNextStep = ({ halt }: Work, result: DiagnosisResult): boolean =>
  halt !== null && !isFixedIn(result);

/** The final report of a diagnosis, built from the ledger alone. */
export function diagnosisReport(work: Work, result: DiagnosisResult, wording: Wording): string {
  const { ending, concerns } = result;
  const { validation, halt, pull } = work;
  const diagnosis = work.diagnosis as Diagnosis;
  const { found, rootCause, originalIsGreen } = diagnosis;
  const isFixed = isFixedIn(result);
  const leftAlone = [found?.outcome === 'loop' && found.leftAlone, diagnosis.leftAlone].filter(Boolean).join(' ');
  return blocks(
    '## Diagnosis',
    reproductionText(diagnosis),
    hypothesesList(diagnosis),
    bullets([
      isFixed && rootCause && `**Root cause:** ${inline(rootCause)}`,
      isFixed &&
        `**Fix:** ${inline(work.change?.summary ?? '')}${pull?.url ? ` (${link(wording.pullRequest, pull.url)})` : ''}`,
      isFixed && validation?.proof && `**Proof:** ${summariseProof(validation.proof)}`,
      isFixed && `**Original loop:** ${originalIsGreen ? 'green' : 'not green'}`,
      cleanUpLine(diagnosis),
      `**Left alone:** ${inline(leftAlone) || 'nothing else was noticed.'}`,
      redTestLine(work),
    ]),
    !isFixed && halt && found?.outcome !== 'no-loop' && inline(halt.message),
    halt && reportHasNextStep(work, result) && `**Next:** ${nextAfterHalt(halt, wording)}`,
    `**Status: \`${ending}\`**`,
    bullets(concerns),
  );
}

export function diagnosisComment(work: Work, result: DiagnosisResult, wording: Wording): string {
  const identity = { attempt: work.diagnosis?.attempt ?? 0, revision: work.revision, ending: result.ending };
  return `${marker('diagnosis', identity)}\n${diagnosisReport(work, result, wording)}`;
}
