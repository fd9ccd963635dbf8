import { expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { NO_COUNTS, newLedger, newWork } from '../../../../src/core/ledger/ledger.ts';
import { nextStep } from '../../../../src/core/ledger/next-step.ts';
import { withWithdrawal } from '../../../../src/core/ledger/withdrawal.ts';
import { optionPicked } from '../../../../src/core/question/rules.ts';
import { GITHUB_WORDING, toText } from '../../../../src/core/wording.ts';
import { QUESTION } from '../../../support/scene/project.ts';

const DIGEST = 'c'.repeat(64);
const asked = (role, more = {}) => ({
  question: { ...QUESTION, role, claim: 'c1', ...more },
  halt: { reason: 'context', code: 'question', message: '', mend: '' },
});
const PLANNER = { work: asked('planner'), world: {} };
const IMPLEMENTER = {
  work: { ...asked('implementer'), plan: { digest: DIGEST }, approval: { by: 'octo', digest: DIGEST } },
  world: { plan: { state: 'intact', lastComment: 5 }, approvalHolds: true },
};
const say = (verb, words = '', more = {}) => ({
  commands: [{ verb, words, by: 'octo', evidence: { kind: 'comment', id: 9 }, ...more }],
});
const ledgerWith = (work) => newLedger({ ...newWork({ requester: 'octo', base: 'main', budget: 15 }), ...work });

function decide(stage, world = {}, work = {}) {
  const { step, answers, ledger } = nextStep({
    ...{ config: Config.parse({}), now: 0, wording: GITHUB_WORDING, gate: 'comment', commands: [] },
    ...{ issue: { open: true, labelled: false }, plan: null, branch: null, pull: null, ci: null, questionComment: 7 },
    ledger: ledgerWith({ ...stage.work, ...work }),
    ...stage.world,
    ...world,
  });
  const next = step.kind === 'pass' ? step.jobs[0] : (ledger.work.halt?.code ?? ledger.work.outcome);
  return { next, refusal: toText(answers[0]?.refusal ?? '', GITHUB_WORDING), work: ledger.work };
}

test.each([
  ['', 2],
  ['1', 1],
  [' Option 1. ', 1],
  ['`1`', 1],
  ['7', 7],
  ['3 retries', undefined],
  ['1, but log it', undefined],
  ['2.5', undefined],
])('the answer %j picks %s', (words, option) => expect(optionPicked(QUESTION, words)).toBe(option));

test.each([
  ['an answer resumes the planner', PLANNER, say('answer'), 'plan'],
  ['an answer resumes the implementer', IMPLEMENTER, say('answer', 'Zero'), 'implement'],
  ['an answer is no approval', IMPLEMENTER, { ...say('answer'), approvalHolds: false }, 'awaiting-approval'],
  ['an approval is no answer', IMPLEMENTER, say('approve'), 'question'],
  ["the environment's approver can answer", IMPLEMENTER, { ...say('answer'), gate: 'environment' }, 'implement'],
  ['anybody else needs it again', IMPLEMENTER, { ...say('answer', '', { by: 'cat' }), gate: 'environment' }, 'approve'],
  ['a new plan drops the question', PLANNER, say('plan', 'Do it so'), 'plan'],
  ["and the implementer's too", IMPLEMENTER, say('plan'), 'plan'],
  ['a larger budget answers nothing', PLANNER, say('continue', '', { budget: 30 }), 'question'],
  ['nor does starting the code again', IMPLEMENTER, say('code'), 'question'],
  ['the work can be stopped', PLANNER, say('stop'), 'stopped'],
])('%s', (_name, stage, world, next) => expect(decide(stage, world)).toMatchObject({ next, refusal: '' }));

test.each([
  [say('answer', '3'), 'The options are 1 to 2'],
  [say('answer', '0'), 'The options are 1 to 2'],
  [{ ...say('answer'), questionComment: 10 }, 'older than the question'],
  [{ ...say('answer'), questionComment: undefined }, 'missing, or was edited'],
  [say('approve'), "waits for an answer to the planner's question"],
  [say('continue'), 'Comment `/fix-issue answer 2` to take the recommendation'],
])('%j is refused', (world, why) => {
  expect(decide(PLANNER, world)).toMatchObject({ next: 'question', refusal: expect.stringContaining(why) });
});

test('an answer counts only while it holds, and cannot be given twice', () => {
  const answered = { ...asked('implementer', { answer: { by: 'octo' } }), halt: null };
  expect(decide(IMPLEMENTER, { answerHolds: true }, answered).next).toBe('implement');
  expect(decide(IMPLEMENTER, { answerHolds: false }, answered).next).toBe('question');
  expect(decide(IMPLEMENTER, { answerHolds: true, ...say('answer') }, answered).refusal).toContain('No question');
});

test('waiting uses up no passes, but an answer adds no money', () => {
  expect(decide(PLANNER, say('answer'), { counts: { ...NO_COUNTS, passes: 25 } }).next).toBe('plan');
  const account = { budget: 15, charges: [{ stage: 'plan', model: 'm', usd: 14.9 }], reserved: {} };
  expect(decide(PLANNER, say('answer'), { account }).next).not.toBe('plan');
});

test('a suspected vulnerability takes the question out of the ledger, and its comment away', () => {
  const withdrawn = withWithdrawal(ledgerWith({ ...PLANNER.work, halt: { reason: 'vulnerability' } }));
  expect([withdrawn?.work.question, withdrawn?.withdrawal?.comments]).toEqual([undefined, true]);
});
