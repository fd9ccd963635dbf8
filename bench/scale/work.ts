// What the scripted models do at every size.
import assert from 'node:assert/strict';
import type { ScriptedBlock } from '../../test/support/messages/index.ts';
import { call, doneWithProof, finding, PROVEN_FIX, ruling, submit } from '../../test/support/scene/project.ts';
import { type Asked, findingIds, type Script } from '../../test/support/scene/script.ts';

const TEST_FIRST = PROVEN_FIX[0] as ScriptedBlock[];

/** The turns of a proven fix. The model first does `more`, and also commits those `paths`. */
export function fixing(more: ScriptedBlock[] = [], paths: string[] = []): ScriptedBlock[][] {
  const edit = call('edit', { path: 'mean.js', old: '(values.length - 1)', new: 'values.length' });
  const commit = call('commit', { message: 'Divide by the number of values', paths: ['mean.js', 'test.js', ...paths] });
  return [TEST_FIRST, [...more, edit, commit], doneWithProof()];
}

/** One finding in the first review, which the judge refutes after running a repro, so that `triage` has work. */
export function oneFalseAlarm(first: ScriptedBlock[] = []): Script {
  const isFirstPart = ({ briefing }: Asked) => briefing.includes('+++ b/mean.js');
  const repro = (id: string) => call('repro', { id, run: 'node test.js; exit 3', shows: 'NaN' });
  return {
    correctness: (asked) => {
      if (asked.turn === 0 && first.length > 0) return first;
      return submit({ findings: isFirstPart(asked) && !asked.briefing.includes('fixed after') ? [finding()] : [] });
    },
    triage: (asked) =>
      asked.turn === 0
        ? [...first, ...findingIds(asked).map(repro)]
        : submit({ rulings: findingIds(asked).map((id) => ruling(id, 'REFUTED')) }),
  };
}

/** A tool that failed has not done the work that was to be measured. */
export function requireNoToolFailed(conversation: Asked[]): void {
  assert.ok(conversation.length > 0, 'A model was never asked.');
  const blocks = conversation.flatMap(({ body }) => body.messages.at(-1)?.content as { is_error?: boolean }[]);
  assert.deepEqual(
    blocks.filter((block) => block.is_error),
    [],
  );
}
