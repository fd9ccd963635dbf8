// What `init` does on every forge: shows the proposed files, writes them, offers to try them, and reports.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Charge, totalCost } from '../../core/ledger/spend.js';
import { Stop } from '../../core/stop.js';
import { blocks, bullets } from '../../render/markdown.js';
import { codeBlock, codeSpan, inline, logText } from '../../text/escape.js';
import { contains, toRealPath } from '../../workspace/sandbox/paths.js';
import type { DoctorRequest } from '../doctor.js';
import type { Terminal } from '../terminal/index.js';
import type { ProposedFiles } from './proposed-config.js';
import { type TrialTarget, tryChecks } from './try-checks.js';

/** One run of `init`. */
export interface InitRun extends TrialTarget {
  terminal: Terminal;
  request: DoctorRequest & { yes?: boolean; budget?: number };
  /** What the model cost. */
  charges: Charge[];
}

export async function agrees(
  { terminal, request, signal }: InitRun,
  question: string,
  { byDefault = true } = {},
): Promise<boolean> {
  while (!request.yes) {
    const answer = await terminal.ask(`${logText(question)} ${byDefault ? '[Y/n]' : '[y/N]'} `, signal);
    if (answer === undefined || /^no?$/i.test(answer)) return false;
    if (answer === '') return byDefault;
    if (/^y(es)?$/i.test(answer)) break;
  }
  return true;
}

function write(root: string, files: ProposedFiles['files']): void {
  const outside = files.find(({ path }) => !contains(root, toRealPath(join(root, path))));
  if (outside)
    throw new Stop('usage', `${outside.path} leads out of the repository.`, 'Replace the link with a folder.');
  for (const { path, text } of files) {
    try {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text, { flag: 'wx' });
    } catch (error) {
      const cause = `${path} could not be written (${(error as NodeJS.ErrnoException).code}).`;
      throw new Stop('usage', cause, 'Clear the way and run this again, which keeps what was written.');
    }
  }
}

/** Returns what failed when the configuration at `configPath` was tried. */
export async function offerFiles(run: InitRun, proposal: ProposedFiles, configPath: string): Promise<string[]> {
  const { terminal, request } = run;
  if (proposal.files.length === 0) return [];
  const found = proposal.found.length > 0 && blocks('**Found**', bullets(proposal.found.map(inline)));
  const shown = proposal.files.map(({ path, text }) => blocks(codeSpan(path), codeBlock(text, 'yaml')));
  const leftOut = proposal.leftOut.length > 0 && blocks('**Left out**', bullets(proposal.leftOut.map(inline)));
  terminal.show(blocks(found, leftOut, ...shown));
  if (!(await agrees(run, `Write ${shown.length > 1 ? 'these files' : 'this file'}?`)))
    throw new Stop('gate', 'Nothing was written.', 'Answer `y`, or pass `--yes` to skip the questions.');
  write(run.files.root, proposal.files);

  const canTry = !request.yes && proposal.config.checks && proposal.files.some(({ path }) => path === configPath);
  if (canTry && proposal.needs?.length)
    terminal.show(blocks('**Before the checks can run**', bullets(proposal.needs.map(inline))));
  if (!canTry || !(await agrees(run, 'Run the setup and the checks in the sandbox now?'))) return [];
  const trial = await tryChecks(terminal, request, run);
  writeFileSync(join(run.files.root, configPath), proposal.configTextAfter(trial.passed));
  return trial.problems;
}

export interface Summary {
  /** What was done apart from the files. */
  done: string[];
  /** What was made on the forge. */
  created: string[];
  left: string[];
  next: string;
}

export function report({ terminal, request, charges }: InitRun, proposal: ProposedFiles, summary: Summary): void {
  const { kept, leftOut } = proposal;
  const { created, left, next } = summary;
  const written = proposal.files.map(({ path }) => path);
  const done = [
    ...written.map((path) => `Wrote \`${path}\`.`),
    ...kept.map((path) => `Kept \`${path}\` as it is.`),
    ...summary.done,
  ];
  const steps = left.map((step, index) => `${index + 1}. ${inline(step)}`).join('\n');
  terminal.show(blocks(bullets(done.map(inline)), steps && blocks('**Left for you**', steps), next));
  if (request.json) terminal.print({ written, kept, leftOut, created, left, cost: totalCost(charges), error: null });
}
