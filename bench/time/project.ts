// A project whose setup and check sleep, and report to a counter each time that they start.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import {
  call,
  commit,
  done,
  doneWithProof,
  FIXED,
  PROVEN_FIX,
  RED,
  submit,
  TEST_WITH_REGRESSION,
} from '../../test/support/scene/project.ts';
import type { Script } from '../../test/support/scene/script.ts';
import { EXAMPLE_TEST, handIn } from '../../test/support/scene/tester.ts';

export const UNITS = { setup: 3, check: 10 };

export const BUG: Script = { implement: PROVEN_FIX };
export const FEATURE: Script = { classify: [submit({ type: 'feature', title: 'Fix the mean', evidence: 'gives 4' })] };
export const FEATURE_WITH_HUNKS: Script = {
  ...FEATURE,
  implement: [
    [...commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }), ...done({ testCommand: 'node test.js' })],
  ],
};
export const WITH_TESTER: Script = { ...BUG, tester: [handIn(EXAMPLE_TEST)] };

const TWO_HUNKS = {
  'count.js': 'module.exports = (values) => values.length;\n',
  'mean.js': FIXED.replace('values.length', "require('./count.js')(values)"),
  'test.js': TEST_WITH_REGRESSION,
};
export const WITH_TWO_HUNKS: Script = {
  implement: [
    [call('write', { path: 'test.js', content: TEST_WITH_REGRESSION }), call('red', RED)],
    [...commit(TWO_HUNKS), ...doneWithProof()],
  ],
};

export type Project = Awaited<ReturnType<typeof openProject>>;

export async function openProject(script: Script, unitSeconds: number) {
  const counts = { setup: 0, check: 0 };
  const counter = createServer((socket) =>
    socket.once('data', (name) => {
      counts[name.toString().trim() as keyof typeof counts]++;
      socket.end('\n');
    }),
  );
  await once(counter.listen(0, '127.0.0.1'), 'listening');
  const { port } = counter.address() as AddressInfo;
  const slow = (name: keyof typeof UNITS) =>
    `exec 9<>/dev/tcp/127.0.0.1/${port} && echo ${name} >&9 && read -r <&9 && sleep ${UNITS[name] * unitSeconds}`;
  return {
    script,
    counts,
    config: {
      sandbox: 'required',
      ci: 'none',
      review: ['correctness', 'conventions', 'coverage', ...(script.tester ? ['tester'] : [])],
      // It builds the source, as many do.
      setup: `${slow('setup')} && cp mean.js mean.out`,
      checks: { test: `${slow('check')} && node test.js` },
    },
    files: { '.gitignore': '*.out\n' },
    /** The sandbox reaches the counter as this machine's package registry. */
    env: { npm_config_registry: `http://127.0.0.1:${port}` },
    close: () => counter.close(),
  };
}
