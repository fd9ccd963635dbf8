// Two reviews of one pull request by the review workflow, with the same replies in both.
import assert from 'node:assert/strict';
import { PRICES } from '../../src/core/config/models.ts';
import { totalCost } from '../../src/core/ledger/spend.ts';
import type { WebhookEvent } from '../../test/support/github/index.ts';
import { REVIEW_WORKFLOW, runOnce } from '../../test/support/scene/in-process.ts';
import { example, openScene } from '../../test/support/scene/index.ts';
import { call, finding, submit } from '../../test/support/scene/project.ts';
import type { Asked } from '../../test/support/scene/script.ts';
import { type Bill, billOf } from '../peer/bill.ts';
import { CHANGE, FAULT, PUSH, RULES } from './project.ts';

/** A read and a search. After them, the script's default is to submit. */
const LOOKING = [[call('read', { path: FAULT.file })], [call('grep', { pattern: 'rateForBand10 ' })]];

export async function runTwoReviews(): Promise<[Bill, Bill]> {
  const correctness = ({ turn, conversation }: Asked) =>
    LOOKING[turn] ?? submit({ findings: conversation === 0 ? [finding(FAULT)] : [] });
  const scene = await openScene({
    files: { ...RULES, [REVIEW_WORKFLOW]: example('review.yml') },
    script: { correctness, conventions: LOOKING, coverage: LOOKING, triage: LOOKING },
  });
  const { github, models } = scene;
  let charged = 0;

  async function review(event: WebhookEvent): Promise<Bill> {
    const before = models.requests.length;
    await runOnce(scene, event, { review: {} });
    const exchanges = models.requests
      .slice(before)
      .map(({ body, usage }) => ({ model: body.model, usage: usage ?? assert.fail('A request was refused.') }));
    assert.equal(
      exchanges.length,
      4 * (LOOKING.length + 1),
      'Three lenses and the judge did not each take their turns.',
    );
    const { review: record, account } = scene.ledger(2).work;
    assert.deepEqual(record?.gaps, []);
    const bill = billOf(exchanges);
    const output = exchanges.reduce(
      (sum, { model, usage }) => sum + usage.output_tokens * (PRICES[model]?.output ?? 0),
      0,
    );
    charged += bill.dollars + output / 1e6;
    assert.ok(Math.abs(totalCost(account.charges) - charged) < 1e-4, 'The meter charged another sum than was billed.');
    return bill;
  }

  try {
    github.commit('rates', CHANGE);
    const first = await review(github.openPull({ head: 'rates', title: 'Add the rates', user: 'maintainer' }));
    github.commit('rates', PUSH, { user: 'maintainer' });
    return [first, await review(github.pullEvent(2, 'synchronize', { user: 'maintainer' }))];
  } finally {
    await scene.close();
  }
}
