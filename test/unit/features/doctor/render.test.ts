import { expect, test } from 'vitest';
import { linesAbout } from '../../../../src/features/doctor/line.ts';
import { doctorJobSummary } from '../../../../src/features/doctor/render.ts';

test.each([
  ['caller', 'workflow'],
  ['gate', 'approval'],
  ['set-up', 'setup'],
  ['waking', 'after CI'],
  ['sandbox', 'sandbox'],
])('the topic %s is shown as %s', (topic, label) => {
  const summary = doctorJobSummary([{ ...linesAbout(topic).fault('It fails.'), detail: 'exit 3' }]);
  expect(summary).toContain(`| ${label} | It fails. |`);
  expect(summary).toContain(`Output: ${label}`);
});
