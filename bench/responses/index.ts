// How much of the implementer's input is read from the cache on OpenAI's Responses API, in the fix of bench/peer.
import assert from 'node:assert/strict';
import { MessagesRequest } from '../../test/support/messages/request.ts';
import { startOpenAi } from '../../test/support/openai/index.ts';
import { detail, type Figure, type Kit } from '../figure.ts';
import { billOf, dollarsOf } from '../peer/bill.ts';
import { OUR_TOOLS, repliesWith, STEPS } from '../peer/fix.ts';
import { KEY, startServer } from '../peer/server.ts';
import { approvedRun, requireFixed, requireSteps, startRepository } from '../peer/sides.ts';

export async function measure(kit: Kit): Promise<Figure[]> {
  const replies = repliesWith(OUR_TOOLS);
  const answer = () => replies.shift() ?? assert.fail('The script is at its end.');
  const github = await startRepository(kit);
  const [planning, models] = [await startServer(), await startOpenAi({ key: KEY, protocol: 'responses', answer })];
  try {
    const run = await approvedRun(kit, github, planning);
    const { checkout, outputs } = await run.step('implement', {
      inputs: { 'anthropic-api-key': '', 'openai-api-key': KEY },
      env: { OPENAI_BASE_URL: models.url },
    });
    assert.deepEqual(models.violations, []);
    requireFixed(github, 'implement', checkout, outputs.head);
    const exchanges = models.requests.map(({ body, usage }) => ({
      request: MessagesRequest.parse(body),
      model: body.model,
      usage: usage ?? assert.fail('A request was refused.'),
    }));
    requireSteps('implement', exchanges);

    const bill = billOf(exchanges);
    return [
      {
        table: 'targets',
        name: 'Input read from the cache, on Responses',
        target: 'at least 90%',
        measured: `${(bill.shareRead * 100).toFixed(1)}%`,
        holds: bill.shareRead >= 0.9,
        numbers: { share: bill.shareRead },
      },
      detail(`\`implement\` on Responses, ${STEPS} steps: input`, `${dollarsOf(bill)} on ${exchanges[0]?.model}`, {
        dollars: bill.dollars,
      }),
    ];
  } finally {
    await Promise.all([github.close(), planning.close(), models.close()]);
  }
}
