import { cutEnd } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';
import { digestOf } from '../digest.js';
import { Stop } from '../stop.js';
import { MAX_PLAN_FILE_LENGTH, type Plan } from './plan.js';

/** A plan that a person wrote. */
export interface PlanFile {
  name: string;
  /** Only the visible text, because the approver must see everything that the implementer is told. */
  text: string;
  digest: string;
}

const FRONT_MATTER = /^---\n(?:[\w-]+:.*\n)(?:.*\n)*?---\n/;

/**
 * Whether a description can only be meant as a path. A mistyped path is then an error, and is not filed as an issue.
 */
export function looksLikePlanFile(description: string): boolean {
  return /^[^\s]{1,200}\.(?:md|markdown|txt)$/i.test(description) && !description.includes('://');
}

export function parsePlanFile(name: string, content: string): PlanFile {
  const fileError = (problem: string, remedy: string): Stop =>
    new Stop('usage', `The plan file ${name} ${problem}.`, remedy);
  if (content.includes('\0')) throw fileError('is not text', 'Give the plan as Markdown or plain text.');
  if (content.length > MAX_PLAN_FILE_LENGTH)
    throw fileError(`has more than ${MAX_PLAN_FILE_LENGTH} characters`, 'Shorten it, or split the work.');
  const text = visibleText(content.replace(/\r\n?/g, '\n')).replace(FRONT_MATTER, '').trim();
  if (!text) throw fileError('is empty', 'Write the plan in it.');
  return { name, text, digest: digestOf(text) };
}

/** A plan whose only task is the file's text, unchanged. */
export function planFromFile(file: PlanFile, title: string, commands: Pick<Plan, 'setup' | 'checks'>): Plan {
  return {
    summary: `Carries out the plan in \`${cutEnd(file.name, 200)}\`, as it is written.`,
    rootCause: null,
    approaches: [],
    tasks: [{ title, detail: file.text, tests: '', files: [] }],
    ...commands,
    ciOnly: [],
    risks: [],
  };
}
