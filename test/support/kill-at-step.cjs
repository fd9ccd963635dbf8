// Preloaded into the command line. It numbers the steps that change something, and sends itself SIGKILL at one of them.
// With KILL_STEP_NAME, only the steps of that name are numbered.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { basename } = require('node:path');

const { KILL_AT_STEP, KILL_STEP_NAME, STEP_LOG } = process.env;
/** These only read, or write a scratch index or loose objects. Dying there is like dying at the step before. */
const READING_GIT =
  /^(rev-parse|rev-list|cat-file|diff.*|ls-.*|merge-base|show|log|status|var|config|symbolic-ref|check-.*|grep|for-each-ref|count-objects|pack-objects|\w+-tree)$/;
let count = 0;

function step(name) {
  fs.appendFileSync(STEP_LOG, `${name}\n`);
  if (KILL_STEP_NAME && name !== KILL_STEP_NAME) return;
  if (++count === Number(KILL_AT_STEP)) process.kill(process.pid, 'SIGKILL');
}

function after(object, method, nameOf) {
  const original = object[method];
  object[method] = function (...args) {
    const result = original.apply(this, args);
    const done = (value) => {
      const name = nameOf(...args);
      if (name) step(name);
      return value;
    };
    return result instanceof Promise ? result.then(done) : done(result);
  };
}

function programStarted({ file, args }) {
  if (file !== 'git') return file === 'mkfifo' ? undefined : `started ${basename(file)}`;
  const verb = args.slice(1).find((word, index) => !word.startsWith('-') && args[index] !== '-c');
  return READING_GIT.test(verb) ? undefined : `started git ${verb}`;
}

const storedName = (file) => basename(`${file}`).replace(/^[0-9a-f]{12}-|-[0-9a-f-]{8,}(?=\.)/g, '');

after(childProcess.ChildProcess.prototype, 'spawn', programStarted);
after(childProcess, 'spawnSync', (file) => `ran ${file}`);
after(fs, 'renameSync', (_from, to) => `saved ${storedName(to)}`);
after(fs.promises, 'copyFile', (_from, to) => `stored ${storedName(to)}`);
after(globalThis, 'fetch', () => 'a reply began');
syncBuiltinESMExports();
