// A library with one bug in each of twelve modules. Its files and its tests' output are sized to be a step's 450 tokens.

export const CHARGES = 'discount duty freight handling insurance interest levy rebate refund surcharge tax tip'.split(
  ' ',
);

const BANDS = 10;
const bands = <T>(each: (band: number) => T): T[] => Array.from({ length: BANDS }, (_, band) => each(band));
const perMille = (band: number): number => 15 + 10 * band;
const bandName = (band: number): string => `band-${band + 1}`;

export const CUT_OFF = '  return Math.floor((cents * band.perMille) / 1000);';
export const ROUNDED = '  return Math.round((cents * band.perMille) / 1000);';

const moduleOf = (charge: string): string => `// The ${charge} on an amount of money. Amounts are whole cents.
// The bands are listed, with examples, in docs/${charge}.md.

const BANDS = [
${bands((band) => `  { name: '${bandName(band)}', from: ${band * 1000}, below: ${(band + 1) * 1000}, perMille: ${perMille(band)}, appliesTo: 'every order' },`).join('\n')}
];

function bandOf(cents) {
  if (!Number.isInteger(cents)) throw new TypeError('An amount must be a whole number of cents.');
  const band = BANDS.find(({ from, below }) => cents >= from && cents < below);
  if (!band) throw new RangeError('No band of the ${charge} covers ' + cents + ' cents.');
  return band;
}

function ${charge}(cents) {
  const band = bandOf(cents);
${CUT_OFF}
}

module.exports = { BANDS, ${charge} };
`;

const pageOf = (charge: string): string => `# The ${charge}

The ${charge} is a share of the amount, and the share depends on the band in which the amount falls. The result is
rounded to the nearest cent, and half a cent is rounded up. An amount outside every band is refused.

| Band | From | Below | Share | Example |
| --- | --- | --- | --- | --- |
${bands((band) => {
  const cents = band * 1000 + 999;
  const example = `On an order of ${cents} cents the ${charge} comes to ${Math.round((cents * perMille(band)) / 1000)} cents, once rounded.`;
  return `| ${bandName(band)} | ${band * 1000} cents | ${(band + 1) * 1000} cents | ${perMille(band)} in 1000 | ${example} |`;
}).join('\n')}
`;

export const WHOLE_CASES = "    check(charge, band, band.from, 'at the lower bound, where nothing is left over');";
export const WITH_ROUNDING = `${WHOLE_CASES}
    check(charge, band, band.below - 1, 'at the upper bound, where the cents are rounded');`;

const TEST = `// Checks each charge in each of its bands. Name charges to check only those.
const { readdirSync } = require('node:fs');
const { join } = require('node:path');

const all = readdirSync(join(__dirname, '../src')).map((file) => file.replace('.js', ''));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const counts = { passed: 0, failed: 0 };

// Whole numbers throughout, so that the expected value owes nothing to the code that it checks.
function nearestCent(cents, perMille) {
  const thousandths = BigInt(cents) * BigInt(perMille);
  return Number((thousandths + 500n) / 1000n);
}

function check(charge, band, cents, about) {
  const got = require('../src/' + charge + '.js')[charge](cents);
  const wanted = nearestCent(cents, band.perMille);
  const name = charge + ' ' + band.name + ' ' + about;
  if (got === wanted) {
    counts.passed++;
    console.log('ok ' + name + ': ' + got + ' cents');
  } else {
    counts.failed++;
    console.log('not ok ' + name + ': a cent short');
  }
}

for (const charge of chosen) {
  for (const band of require('../src/' + charge + '.js').BANDS) {
${WHOLE_CASES}
  }
}

console.log(counts.passed + ' passed, ' + counts.failed + ' failed');
process.exitCode = counts.failed > 0 ? 1 : 0;
`;

export const TEST_FILE = 'test/charges.js';
export const fileOf = (charge: string): string => `src/${charge}.js`;

export const FILES: Record<string, string> = {
  'README.md': '# Charges\n\nWorks out what is added to an order, or taken off it.\n',
  [TEST_FILE]: TEST,
  ...Object.fromEntries(CHARGES.map((charge) => [fileOf(charge), moduleOf(charge)])),
  ...Object.fromEntries(CHARGES.map((charge) => [`docs/${charge}.md`, pageOf(charge)])),
};

/** What the fix changes, as it must stand at the end. */
export const FIXED_FILES: Record<string, string> = {
  [TEST_FILE]: TEST.replace(WHOLE_CASES, WITH_ROUNDING),
  ...Object.fromEntries(CHARGES.map((charge) => [fileOf(charge), moduleOf(charge).replace(CUT_OFF, ROUNDED)])),
};

export const ISSUE = {
  title: 'Charges are a cent short',
  body: `\`tax(999)\` gives 14, but 15 in 1000 of 999 cents is 14.985, which the manual says is 15. The other charges do the same.

### Acceptance criteria

- Every charge is rounded to the nearest cent.
`,
};

export const PLAN = {
  summary: 'Round each charge to the nearest cent.',
  rootCause: 'Each module in `src/` ends in `Math.floor`, which drops the fraction.',
  approaches: [
    { name: 'Round in each module', tradeoff: 'Twelve small edits.', chosen: true },
    { name: 'Share one function', tradeoff: 'A wider change than the bug needs.', chosen: false },
  ],
  tasks: [
    {
      title: 'Round the charges',
      detail: 'Check each module against its page in `docs/`, and replace `Math.floor` with `Math.round`.',
      tests: 'Each band is checked at its upper bound.',
      files: Object.keys(FIXED_FILES),
    },
  ],
  setup: [],
  checks: [{ name: 'test', run: `node ${TEST_FILE}` }],
  ciOnly: [],
  risks: [],
};
