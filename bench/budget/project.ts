// A change of 2,000 lines, a push of 50, and a project with rules for agents, as most have.
const [FILES, LINES, PUSHED_FILES] = [50, 40, 5];

const pathOf = (file: number) => `src/rate-${file}.js`;
const lineOf = (file: number, line: number, divisor: number) =>
  `exports.rateForBand${line} = (cents) => Math.round((cents * ${file * LINES + line}) / ${divisor});\n`;

function filesOf(count: number, divisorAt: (line: number) => number): Record<string, string> {
  const textOf = (file: number) => Array.from({ length: LINES }, (_, at) => lineOf(file, at, divisorAt(at))).join('');
  return Object.fromEntries(Array.from({ length: count }, (_, file) => [pathOf(file), textOf(file)]));
}

export const CHANGE = filesOf(FILES, () => 1000);
/** Five lines are replaced in each of five files: 25 removed and 25 added. */
export const PUSH = filesOf(PUSHED_FILES, (line) => (line >= 10 && line < 15 ? 100 : 1000));

export const RULES = {
  'AGENTS.md': Array.from(
    { length: 100 },
    (_, at) => `- Rule ${at}: keep amounts in whole cents, and round once.\n`,
  ).join(''),
};

export const FAULT = { file: pathOf(0), line: 11, quote: lineOf(0, 10, 1000).trim(), title: 'The rate is too low' };
