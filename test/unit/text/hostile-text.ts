import fc from 'fast-check';

const FRAGMENTS = [
  ...['\n', '\n', '\n\n', '\r\n', '\r', ' ', ' ', '  ', '    ', '\t', 'a', 'word', '1', 'é', '😀', '\ud83d', '\u00a0'],
  ...'`*_~[]()<>!#|\\&:-+=$@./"^',
  ...[
    '``',
    '```',
    '~~~',
    '**',
    '__',
    '~~',
    '- ',
    '1. ',
    '2) ',
    '> ',
    '# ',
    '---',
    '===',
    '[x] ',
    '[ ] ',
    '| a | b |\n|-|-|\n',
  ],
  ...[
    '<!--',
    '-->',
    '<b>',
    '</details>',
    '<img src=x>',
    '<?',
    '&lt;',
    '&#64;',
    '&#10;',
    '&#27;',
    '&#96;',
    '&#32;',
    '&amp;',
  ],
  ...['![a](http://e.test/i)', '[a](http://e.test)', '[a]: http://e.test', '[a]', '[^1]', '[^1]: ', '[!NOTE]', '[](x)'],
  ...['http://e.test/', 'https://e.test/a_b', 'www.e.test', 'me@e.test', '<http://e.test>', '`code`', '`a|b`', '*em*'],
  ...['@octocat', '@org/team', 'fixes ', 'Closes: ', '#12', 'o/r#3', 'GH-4', 'https://github.com/o/r/issues/5'],
  ...[
    '/fix-issue',
    '::error::',
    '::',
    '##[',
    '[skip ci]',
    '\x1b[31m',
    '\x1b]0;',
    '\x07',
    '\x00',
    '\x85',
    '\u202e',
    '\u200b',
  ],
];

/** Text made of the pieces that Markdown, GitHub and terminals give a meaning to. */
export const hostileText = fc
  .array(fc.constantFrom(...FRAGMENTS), { maxLength: 24, size: 'max' })
  .map((fragments) => fragments.join(''));

export const SEEDED = { seed: 20_260_101, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) };
