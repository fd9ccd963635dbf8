// Loaded into each action. Its waits pass at once, and move on a clock that the benchmark and all later steps share.
const { readFileSync, writeFileSync } = process.getBuiltinModule('node:fs');
const timers = process.getBuiltinModule('node:timers/promises');
const file = process.env.SKIPPED_TIME_FILE;

const skipped = () => Number(readFileSync(file, 'utf8'));
const [{ now }, { setTimeout: sleep }] = [Date, timers];
let offset = skipped();

Date.now = () => now() + offset;
timers.setTimeout = (milliseconds, ...rest) => {
  // Shorter ones wait for a process, which no clock can hurry.
  if (milliseconds < 500) return sleep(milliseconds, ...rest);
  offset += milliseconds;
  writeFileSync(file, `${offset}`);
  return sleep(0, ...rest);
};
process.getBuiltinModule('node:module').syncBuiltinESMExports();
