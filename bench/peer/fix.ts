// The forty steps, and how each side's tools spell them.
import { join } from 'node:path';
import type { ScriptedBlock } from '../../test/support/messages/index.ts';
import { tokensIn } from '../../test/support/messages/prompt.ts';
import { CHARGES, CUT_OFF, FIXED_FILES, fileOf, ROUNDED, TEST_FILE, WHOLE_CASES, WITH_ROUNDING } from './project.ts';

const TOKENS_OUT = 150;
const SUMMARY = 'Each charge is now rounded to the nearest cent, and is tested at the upper bound of each band.';
const SUBJECT = 'Round each charge to the nearest cent';
const REASONING =
  'I will hold this against what the manual promises before going on, since each charge has bands of its own. ';

export interface Tools {
  read(path: string): ScriptedBlock;
  edit(path: string, old: string, replacement: string): ScriptedBlock;
  shell(command: string): ScriptedBlock;
  /** Runs the new test, which must fail. */
  red(command: string): ScriptedBlock;
  commit(paths: string[]): ScriptedBlock;
  end: ScriptedBlock;
}

export const OUR_TOOLS: Tools = {
  read: (path) => ({ tool: 'read', input: { path } }),
  edit: (path, old, replacement) => ({ tool: 'edit', input: { path, old, new: replacement } }),
  shell: (command) => ({ tool: 'shell', input: { command } }),
  red: (run) => ({ tool: 'red', input: { paths: [TEST_FILE], run, symptom: 'a cent short' } }),
  commit: (paths) => ({ tool: 'commit', input: { message: SUBJECT, paths } }),
  end: { tool: 'submit', input: { summary: SUMMARY, rootCause: 'The fraction was dropped.', leftOut: null } },
};

/** `--bare` has only these three tools, and they ask for absolute paths. */
export function peerTools(checkout: string): Tools {
  const shell = (command: string) => ({ tool: 'Bash', input: { command } });
  return {
    read: (path) => ({ tool: 'Read', input: { file_path: join(checkout, path) } }),
    edit: (path, old_string, new_string) => ({
      tool: 'Edit',
      input: { file_path: join(checkout, path), old_string, new_string },
    }),
    shell,
    red: shell,
    commit: (paths) => shell(`git commit -m '${SUBJECT}' ${paths.join(' ')}`),
    end: { text: SUMMARY },
  };
}

const callsOf = ({ read, edit, shell, red, commit }: Tools): ScriptedBlock[][] => [
  [shell('grep -n -B1 Math.floor src/*.js')],
  [read(TEST_FILE)],
  [edit(TEST_FILE, WHOLE_CASES, WITH_ROUNDING), red(`node ${TEST_FILE} tax`)],
  ...CHARGES.flatMap((charge) => [
    [read(`docs/${charge}.md`)],
    [read(fileOf(charge))],
    [edit(fileOf(charge), CUT_OFF, ROUNDED), shell(`node ${TEST_FILE} ${charge}`)],
  ]),
  [commit(Object.keys(FIXED_FILES)), shell('git show --stat --format=%s')],
];

/** The same words on both sides, which bring a step to its size. */
const WORDS = callsOf(OUR_TOOLS).map((calls) => {
  const bytes = (TOKENS_OUT - tokensIn(JSON.stringify([{ text: '' }, ...calls]))) * 4;
  return REASONING.repeat(10).slice(0, Math.max(bytes, 20));
});

export const STEPS = WORDS.length;

/** A reply for each step, and then the one that ends the work. */
export function repliesWith(tools: Tools): ScriptedBlock[][] {
  return [...callsOf(tools).map((calls, step) => [{ text: WORDS[step] as string }, ...calls]), [tools.end]];
}
