import { tapReader } from '../formats/tap.js';
import type { TestRunner } from '../runner.js';

/** Any other producer of TAP, such as tape, bats, `ava --tap` and `prove -v`. */
export const tap: TestRunner = {
  name: 'TAP',
  command: /^(?:tape|bats|ava (?:.* )?(?:--tap|-t))(?: |$)/,
  async readConsole() {
    const reader = await tapReader();
    return { line: reader.line, end: () => reader.end().filter(({ isNodeTest }) => !isNodeTest) };
  },
};
