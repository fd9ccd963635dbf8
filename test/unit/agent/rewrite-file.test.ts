import { expect, test } from 'vitest';
import { applyRewrite } from '../../../src/agent/tools/rewrite-file.ts';
import { textFileOf } from '../../../src/text/encoding.ts';
import { FILES, LONG, latin1 } from '../../support/lossy-files.ts';

/** Rewrites a committed file that was read whole. */
const rewrite = (file: Buffer, content: string) => applyRewrite(textFileOf(file), content, () => () => false, true);

test.each([
  ['Latin-1', '# café\nsize = 2\n# crème\n', 'line 1, which has bytes that are not UTF-8'],
  ['Latin-1', '# caf\ufffd\nsize = 2\n# cr\ufffdme\n# caf\ufffd again\n', 'Only ASCII text'],
  ['a line that is cut', `${LONG.slice(0, 999)}"\nsize = 2\n`, 'line 1, which is longer than `read` shows'],
  ['a password', 'url = ldap://app:guess@db/app\nsize = 2\n', 'line 1, which has text that is hidden'],
  ['a private key', 'size = 2\n', 'line 2, which has text that is hidden'],
])('what was not shown of a file with %s cannot be changed (%#)', (name, content, cause) => {
  expect(() => rewrite(FILES[name]('size = 1'), content)).toThrow(cause);
});

test('code cannot be moved past lines that look alike', () => {
  const file = latin1('# \xe9\nfirst\n# \xe8\nsecond\n');
  expect(() => rewrite(file, '# \ufffd\nsecond\n# \ufffd\nfirst\n')).toThrow('Nothing was written');
});
