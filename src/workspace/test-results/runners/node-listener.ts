import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuoted } from '../../../text/shell-command.js';
import type { RunnerContext } from '../runner.js';

/**
 * A script that makes node:test, Mocha, Jest and Vitest write reports. Node preloads it, so it also reaches runners
 * behind package scripts and make. It does nothing in other programs. In a runner it removes itself from NODE_OPTIONS,
 * so that tests, and runners that they start, never see it. It must also load in old releases of Node.
 */
const LISTENER = String.raw`'use strict';
const fs = require('fs');
const path = require('path');
const { env, argv, execArgv } = process;
const append = fs.appendFileSync;
const stringify = JSON.stringify;
const report = (key, pid, extension) => path.join(__dirname, key + '-' + pid + extension);
const record = (key, pid, line) => {
  try { append(report(key, pid, '.jsonl'), stringify(line) + '\n'); } catch (error) {}
};
const messageOf = (error) => {
  try { return String(error.message ? error.name + ': ' + error.message : error).slice(0, 4000); } catch (error) {}
};
const has = (pattern) => argv.slice(2).some((arg) => pattern.test(arg));

function leave() {
  env.NODE_OPTIONS = (env.NODE_OPTIONS || '').replace('--require ' + stringify(__filename), '').trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
}

function listen(prototype, listener) {
  const emit = prototype.emit;
  Object.defineProperty(prototype, 'emit', { configurable: true, writable: true, value(event, first, second) {
    try { listener.call(this, event, first, second); } catch (error) {}
    return emit.apply(this, arguments);
  } });
}

function nodeTest() {
  const write = (line) => record('node', process.pid, line);
  const output = {};
  let stream;
  if (execArgv.some((arg) => /test-isolation=none/.test(arg))) leave();
  listen(require('stream').Readable.prototype, function (event, data) {
    if (!/^test:/.test(event) || (stream = stream || this) !== this) return;
    const file = data.file || '';
    if (event === 'test:stderr' && !/^ +at /.test(data.message)) {
      const key = path.resolve(file);
      output[key] = ((output[key] || '') + data.message.trimEnd() + '\n').slice(-1800);
    }
    if (event === 'test:plan' && data.nesting === 0 && !file) write({ testsLeft: false });
    if (event !== 'test:pass' && event !== 'test:fail') return;
    const { type, error } = data.details;
    const isFile = data.nesting === 0 && path.resolve(data.name) === path.resolve(file);
    const isSkipped = [data.skip, data.todo, data.expectFailure].some((flag) => flag !== undefined && flag !== false);
    write({
      name: isFile ? path.resolve(file) : data.name,
      file: isFile ? undefined : file.replace(/^file:\/\//, ''),
      depth: data.nesting,
      kind: isFile ? 'file' : type === 'suite' ? 'suite' : undefined,
      outcome: isSkipped ? 'skipped' : event === 'test:pass' ? 'passed' : 'failed',
      message: error && ((isFile && output[path.resolve(file)]) || messageOf(error.cause || error)),
      inSetup: error && error.failureType === 'hookFailed',
    });
  });
}

// node:test does not report the tests that had not run when a file called process.exit.
function nodeTestFile() {
  const [parent, file, exit] = [process.ppid, argv[1], process.exit];
  let exited = false;
  leave();
  record('node', parent, { process: file, running: true });
  process.exit = function () {
    exited = !/node:internal\/test_runner/.test(String(new Error().stack).split('\n')[2]);
    return exit.apply(this, arguments);
  };
  process.on('exit', () => exited || record('node', parent, { process: file, running: false }));
}

function mocha(folder) {
  const write = (line) => record('mocha', process.pid, line);
  const seen = new Set();
  let runner;
  const add = (test, outcome, error, inSetup) => {
    seen.add(test);
    const name = test.titlePath().join(' > ');
    write({ name, file: test.file, outcome, message: error && messageOf(error), inSetup });
  };
  const loaded = require(folder);
  listen((loaded.Runner || loaded.default.Runner).prototype, function (event, test, error) {
    if (event === 'start' && !runner) {
      runner = this;
      leave();
      write({});
    }
    if (this !== runner) return;
    if (event === 'pass' || event === 'pending') add(test, event === 'pass' ? 'passed' : 'skipped');
    if (event === 'end') write({ testsLeft: this.total ? seen.size < this.total : this.failures > 0 && !!this.suite.bail() });
    if (event !== 'fail') return;
    if (test.type !== 'hook') return add(test, 'failed', error);
    // Mocha does not report the tests that a failed hook kept from running.
    const left = [];
    const isChosen = (one) => (this._grep.lastIndex = 0, this._grep.test(one.fullTitle()) !== !!this._invert);
    if (test.parent.eachTest) test.parent.eachTest((one) => seen.has(one) || !isChosen(one) || left.push(one));
    for (const one of left) add(one, one.isPending() ? 'skipped' : 'failed', error, true);
    if (left.every((one) => one.isPending())) {
      write({ name: test.titlePath().join(' > '), file: test.file, outcome: 'failed', message: messageOf(error), inSetup: true });
    }
  });
}

function jest() {
  leave();
  if (has(/^--(json|output-?file|listTests|showConfig|watch)/i)) return;
  const added = ['--json', '--outputFile=' + report('jest', process.pid, '.json')];
  argv.splice(2, 0, ...added);
  // Jest has read them by now, and tests that run in its process must not find them.
  setImmediate(() => argv.splice(2, added.length));
}

// A reporter on Vitest's command line replaces those of the configuration.
function vitest() {
  leave();
  if (has(/^(--output-?file|--config|-c$|--root|-r$|--$|(--reporter=)?json$|(bench|list|init)$)/i)) return;
  if (!has(/^--reporter/)) {
    for (let folder = process.cwd(); ; folder = path.dirname(folder)) {
      const settings = fs.readdirSync(folder).filter((name) => /^vite(st)?\.config\./.test(name));
      if (settings.some((name) => /reporter|outputFile|mergeConfig/.test(fs.readFileSync(path.join(folder, name))))) return;
      if (settings.length > 0 || fs.existsSync(path.join(folder, '.git')) || folder === path.dirname(folder)) break;
    }
    argv.push('--reporter=default');
  }
  argv.push('--reporter=json', '--outputFile.json=' + report('vitest', process.pid, '.json'));
}

try {
  const script = argv[1] && fs.existsSync(argv[1]) ? fs.realpathSync(argv[1]) : '';
  const mochaFolder = /^(.*\/node_modules\/mocha)\/(bin\/_?mocha|lib\/cli\/cli)/.exec(script);
  if (env.NODE_TEST_CONTEXT) nodeTestFile();
  else if (execArgv.includes('--test')) nodeTest();
  else if (mochaFolder) mocha(mochaFolder[1]);
  else if (/\/node_modules\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(script)) jest();
  else if (/\/node_modules\/vitest\/vitest\.mjs$/.test(script)) vitest();
} catch (error) {}
`;

/** Writes the listener, and returns the shell assignment that makes Node load it. */
export async function installNodeListener({ scratch, steps }: RunnerContext): Promise<string[]> {
  // Node's permission model would refuse to read the listener.
  if (steps.some(({ args }) => args.some((arg) => /^--(?:experimental-)?permission/.test(arg)))) return [];
  const file = join(scratch, 'listener.cjs');
  await writeFile(file, LISTENER);
  return [`NODE_OPTIONS="\${NODE_OPTIONS:+$NODE_OPTIONS }"${shellQuoted(`--require ${JSON.stringify(file)}`)}`];
}
