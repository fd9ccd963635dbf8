// What a large test suite prints: passing tests, with colour, and the chatter of the code under test.
import { closeSync, openSync, writeSync } from 'node:fs';

export const FAILURE = 'AssertionError: the mean of an empty list should be 0';

const SUBJECTS = ['an invoice', 'the ledger', 'a refund', 'two accounts', 'the weekly report', 'a receipt', 'an order'];

function linesOf(suite: number): string[] {
  const subject = (at: number) => SUBJECTS[(suite + at) % SUBJECTS.length];
  const passes = (_: unknown, at: number) =>
    `  \x1b[32m✓\x1b[39m rounds ${subject(at)} to the cent, case ${suite}.${at} \x1b[2m(${(suite * at) % 90} ms)\x1b[22m`;
  const says = (_: unknown, at: number) =>
    `[debug] worker-${at} GET /api/accounts/${suite * 31 + at} loaded ${subject(at)} status=200 bytes=${suite % 9973}`;
  return [
    `PASS test/area${suite % 97}/suite${suite}.test.js`,
    ...Array.from({ length: 6 }, passes),
    ...Array.from({ length: 6 }, says),
    `npm warn deprecated helper${suite % 13}@1.0.0: no longer supported`,
  ];
}

/** A CI job's log has the time on every line, and here fails halfway. */
export function writeLog(file: string, bytes: number, kind: 'command' | 'job'): void {
  const stamp = kind === 'job' ? '2026-01-05T10:00:00.0000000Z ' : '';
  const descriptor = openSync(file, 'w');
  const write = (lines: string[]) => writeSync(descriptor, `${stamp}${lines.join(`\n${stamp}`)}\n`);
  let [written, suite] = [0, 0];
  const fillTo = (size: number) => {
    while (written < size) written += write(Array.from({ length: 50 }, () => linesOf(suite++)).flat());
  };
  fillTo(bytes / 2);
  if (kind === 'job') write(['FAIL test/mean.test.js', FAILURE, '    at test/mean.test.js:4:8']);
  fillTo(bytes);
  write(['Time: 612.4 s']);
  closeSync(descriptor);
}
