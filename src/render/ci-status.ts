/** The status comment's text for each state of CI: what is missing, and what to do next. */

import { type CiRecord, type CiState, NotStartedCause } from '../core/ci/record.js';
import type { Work } from '../core/ledger/ledger.js';
import {
  commandName,
  giveCommand,
  joinPhrases,
  type Phrase,
  PULL_REQUEST,
  phrase,
  type Wording,
} from '../core/wording.js';
import { inline } from '../text/escape.js';
import { CI_ADVICE, LOOK_AGAIN } from './ci-advice.js';
import { link } from './markdown.js';
import type { StatusText } from './status-text.js';

const NOTHING = 'Nothing for now.';

/**
 * Whether we are keeping the pull request a draft. Ours may have been marked ready already, and somebody else's is up
 * to them.
 */
const isDraft = ({ pull, markedReady, promoted }: Work): boolean => pull?.ours === true && !markedReady && !promoted;
const consequence = (work: Work): Phrase =>
  isDraft(work)
    ? phrase`so the ${PULL_REQUEST} stays a draft`
    : phrase`so fix-issue does not call the ${PULL_REQUEST} ready`;
const ignoreAdvice = (work: Work): Phrase =>
  phrase`To go on without it, ${isDraft(work) ? phrase`mark the ${PULL_REQUEST} ready yourself, or ` : ''}list it under \`ci.ignore\`.`;

const namesOf = (checks: CiRecord['checks']): string =>
  checks.map(({ name, url }) => link(inline(name), url)).join(', ');

export function ciNames(work: Work): string {
  return namesOf(work.ci?.checks ?? []);
}

/** For a pull request that is ready although no CI has tested it. */
export function filteredNote(work: Work): string | undefined {
  if (work.ci?.state !== 'filtered') return undefined;
  return `No CI has tested this change, because the filters of ${ciNames(work)} leave it out.`;
}

function notStarted(work: Work, wording: Wording): StatusText {
  const advice = CI_ADVICE[wording.ci].notStarted;
  const checks = work.ci?.checks ?? [];
  const groups = NotStartedCause.options
    .map((cause) => ({
      ...(advice[cause] ?? advice['no-run']),
      names: namesOf(checks.filter((check) => check.cause === cause)),
    }))
    .filter(({ names }) => names !== '');
  const isUnreadable = checks.length > 0 && checks.every(({ cause }) => cause === 'unreadable');
  return {
    headline: phrase`CI ${isUnreadable ? 'cannot be read' : 'did not start'}, ${consequence(work)}`,
    why: joinPhrases(groups.map(({ names, why }) => phrase`Missing ${names}: ${why}.`)),
    next: joinPhrases([...groups.map(({ remedy }) => remedy), phrase`Then ${LOOK_AGAIN}.`, ignoreAdvice(work)]),
  };
}

/** `waiting` is true while one of our jobs is polling CI. */
export function ciStatusText(work: Work, waiting: boolean, wording: Wording): StatusText {
  const names = ciNames(work);
  const { held, skipped } = CI_ADVICE[wording.ci];
  // GitHub may raise no `workflow_run` event for a run that the workflow's own token caused.
  const then =
    (work.ci?.wakes && wording.startsByItself) || waiting
      ? phrase`The work should carry on when CI ends; if it does not, ${LOOK_AGAIN}.`
      : phrase`When it has ${wording.startsByItself ? 'run' : 'finished'}, ${LOOK_AGAIN}.`;
  const unrelated = work.ci?.judged?.failures.map(({ name, explanation }) => `${inline(name)}: ${inline(explanation)}`);
  const byState: Record<CiState, StatusText> = {
    green: { headline: 'CI is green', next: NOTHING },
    filtered: { headline: 'no CI applies to this change', why: filteredNote(work), next: NOTHING },
    pending: {
      headline: 'waiting for CI',
      why: names && `Still to finish: ${names}.`,
      next:
        waiting || wording.startsByItself
          ? phrase`${NOTHING} The work carries on when CI ends; if it does not, ${LOOK_AGAIN}.`
          : phrase`When it has finished, ${LOOK_AGAIN}.`,
    },
    held: {
      headline: held.headline,
      why: held.why,
      next: phrase`${held.remedy}: ${names}. ${then}`,
    },
    red: {
      headline: 'CI fails, but not because of this change',
      why: unrelated?.join(' '),
      next: phrase`Fix or re-run ${names}, then ${LOOK_AGAIN}. If the change is to blame after all, use ${commandName('fix')}.`,
    },
    none: {
      headline: phrase`no CI ran, ${consequence(work)}`,
      why: names && `These reported, but do not show that the change was tested: ${names}.`,
      next: phrase`${isDraft(work) ? 'Mark it ready yourself, or start' : 'Start'} CI and ${LOOK_AGAIN}. If this repository has no CI, set \`ci: none\`.${names && ' If one of them is your CI, name it under `ci.only`.'}`,
    },
    'not-started': notStarted(work, wording),
    skipped: {
      headline: phrase`CI skipped its checks, ${consequence(work)}`,
      why: `Skipped: ${names}.`,
      next: joinPhrases([
        isDraft(work) ? skipped.asDraft : skipped.asReady,
        skipped.always,
        'If a check need not run, list it under `ci.ignore`.',
      ]),
    },
    'timed-out': {
      headline: phrase`CI has not finished, ${consequence(work)}`,
      why: `Still waiting for ${names}.`,
      next: phrase`When it has finished, ${LOOK_AGAIN}. ${ignoreAdvice(work)}`,
    },
    conflicted: {
      headline: 'the branch conflicts with its base',
      next: phrase`${giveCommand('fix')} to have it merged in.`,
    },
  };
  return byState[work.ci?.state ?? 'pending'];
}
