/** Why CI has not run, and what to do about it, for each kind of CI. */

import type { NotStartedCause } from '../core/ci/record.js';
import { CONTINUE, type Phrase, PULL_REQUEST, phrase, type Wording } from '../core/wording.js';

export const LOOK_AGAIN = phrase`${CONTINUE} to look again`;

interface Advice {
  why: Phrase;
  remedy: string;
}

interface CiAdvice {
  /** `no-run` also serves for a cause that this kind of CI has no text for. */
  notStarted: Partial<Record<NotStartedCause, Advice>> & { 'no-run': Advice };
  /** The names of the held checks follow its remedy. */
  held: Advice & { headline: string };
  skipped: { asDraft: Phrase; asReady: Phrase; always: string };
}

const WORKFLOWS: CiAdvice = {
  notStarted: {
    'workflow-token': {
      why: "a push by the workflow's own token starts no `push` or `pull_request_target` workflow",
      remedy:
        'Give the workflow a `pull_request` trigger, or push to the branch yourself. A GitHub App or a `push-token` secret avoids this.',
    },
    filter: {
      why: "it is required, but its workflow's branch or path filter leaves this change out",
      remedy: "Move the filter into the job's `if`, since GitHub passes a required job that is skipped.",
    },
    disabled: { why: 'its workflow is disabled', remedy: 'Enable the workflow under Actions, and push to the branch.' },
    draft: {
      why: phrase`its workflow starts only when a ${PULL_REQUEST} is marked ready`,
      remedy: 'Set `ci.starts: ready`, which needs a GitHub App or a `push-token` secret.',
    },
    'no-jobs': {
      why: 'its run failed before any job began',
      remedy: "The run's page says why, such as a mistake in the workflow file or a policy against a bot's runs.",
    },
    'no-run': {
      why: 'its triggers match this change, but GitHub made no run',
      remedy:
        "Look for `[skip ci]` in the commit message and at the repository's Actions policy. A push to the branch starts it afresh.",
    },
  },
  held: {
    headline: 'CI is waiting for your approval',
    why: "GitHub holds CI on pull requests that the workflow's own token made. A GitHub App or a `push-token` secret avoids that.",
    remedy: 'Approve the held runs',
  },
  skipped: {
    asDraft: 'Mark it ready yourself to start them.',
    asReady: phrase`Push to the branch to start them, or ${LOOK_AGAIN}.`,
    always:
      'If CI always skips drafts, set `ci.starts: ready`; that needs a GitHub App or a `push-token` secret, and `ready_for_review` among the triggers of CI.',
  },
};

const RUN_PIPELINE = phrase`Run a new pipeline for the ${PULL_REQUEST}, then ${LOOK_AGAIN}.`;

const PIPELINES: CiAdvice = {
  notStarted: {
    'no-jobs': {
      why: 'the pipeline failed before any job began',
      remedy: "The pipeline's page says why, such as a mistake in `.gitlab-ci.yml`.",
    },
    'no-run': {
      why: 'no pipeline has run it for this commit',
      remedy:
        'Check the `rules` in `.gitlab-ci.yml`, and run a new pipeline. If they skip drafts, mark it ready first.',
    },
    unreadable: {
      why: 'the token cannot read that pipeline, so its result is not known',
      remedy: "Give the token's user the Reporter role in the project where it runs.",
    },
  },
  held: {
    headline: 'CI is waiting for a manual job',
    why: 'The pipeline is blocked until somebody runs it.',
    remedy: 'Run the manual jobs',
  },
  skipped: {
    asDraft: phrase`${RUN_PIPELINE} If the pipeline's \`rules\` skip drafts, mark it ready first.`,
    asReady: RUN_PIPELINE,
    always: '',
  },
};

export const CI_ADVICE: Record<Wording['ci'], CiAdvice> = { workflows: WORKFLOWS, pipelines: PIPELINES };
