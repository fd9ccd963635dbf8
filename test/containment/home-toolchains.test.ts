import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeHome, USERS } from './home.ts';

describe.runIf(process.platform === 'linux').each(USERS)('for %s', (user) => {
  test("a Node project's fix is proven with the Node in the home", () => {
    const home = makeHome(user);
    const proof = home.prove({
      base: { 'double.js': 'module.exports = (n) => n + 2;\n' },
      change: {
        'double.js': 'module.exports = (n) => n * 2;\n',
        'test/double.test.js': `const assert = require('node:assert');
          require('node:test')('doubles', () => {
            assert(process.execPath.startsWith(${JSON.stringify(home.at('.nvm'))}));
            assert.equal(require('../double.js')(3), 6);
          });\n`,
      },
      test: 'node --test test/double.test.js',
      path: ['.nvm/versions/node/current/bin'],
    });
    expect(proof.verdict, JSON.stringify(proof)).toBe('proven');
  });

  test("a Python project's fix is proven with a virtual environment on a Python in the home", () => {
    const home = makeHome(user);
    // The system's Python is built so that a copy of it works anywhere.
    const facts = 'import os, sys; print(os.path.realpath(sys.executable), os.path.dirname(os.__file__))';
    const [python = '', library = ''] = execFileSync('/usr/bin/python3', ['-c', facts]).toString().trim().split(' ');
    home.install(python, 'pythons/3', 'python3');
    home.copy(library, `pythons/3/lib/${basename(library)}`, /\/(test|config-.*|(site|dist)-packages)$/);
    execFileSync(home.at('pythons/3/bin/python3'), ['-m', 'venv', '--without-pip', home.at('.virtualenvs/project')]);
    home.write({ [`.virtualenvs/project/lib/${basename(library)}/site-packages/factor.py`]: 'TWO = 2\n' });

    const proof = home.prove({
      base: { 'double.py': 'from factor import TWO\ndef double(n): return n + TWO\n' },
      change: {
        'double.py': 'from factor import TWO\ndef double(n): return n * TWO\n',
        'test_double.py': [
          'import multiprocessing, unittest',
          'from double import double',
          'class Double(unittest.TestCase):',
          '    def test_doubles(self):',
          `        self.assertIn(${JSON.stringify(home.at('pythons'))}, unittest.__file__)`,
          '        with multiprocessing.Lock(): self.assertEqual(double(3), 6)\n',
        ].join('\n'),
      },
      test: 'python -B -m unittest test_double',
      path: ['.virtualenvs/project/bin'],
    });
    expect(proof.verdict, JSON.stringify(proof)).toBe('proven');
  });
});
