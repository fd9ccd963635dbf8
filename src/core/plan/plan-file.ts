import { cutEnd } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';
import { digestOf } from '../digest.js';
import { Stop } from '../stop.js';
import { MAX_GIVEN_PLAN, type Plan } from './plan.js';

/** A plan that a person wrote. */
export interface PlanFile {
  name: string;
  /** Only what a reader sees, since the approver must see all that the implementer is told. */
  text: string;
  digest: string;
}

const FRONT_MATTER = /^---\n(?:[\w-]+:.*\n)(?:.*\n)*?---\n/;

/** Words that can only be meant as a path, so that a mistyped one is not filed as an issue. */
export function namesPlanFile(words: string): boolean {
  return /^[^\s]{1,200}\.(?:md|markdown|txt)$/i.test(words) && !words.includes('://');
}

export function planFileOf(name: string, content: string): PlanFile {
  const refuse = (fault: string, remedy: string): Stop => new Stop('usage', `The plan file ${name} ${fault}.`, remedy);
  if (content.includes('\0')) throw refuse('is not text', 'Give the plan as Markdown or plain text.');
  if (content.length > MAX_GIVEN_PLAN)
    throw refuse(`has more than ${MAX_GIVEN_PLAN} characters`, 'Shorten it, or split the work.');
  const text = visibleText(content.replace(/\r\n?/g, '\n')).replace(FRONT_MATTER, '').trim();
  if (!text) throw refuse('is empty', 'Write the plan in it.');
  return { name, text, digest: digestOf(text) };
}

/** The file word for word, as a plan's one task. */
export function planFrom(file: PlanFile, title: string, commands: Pick<Plan, 'setup' | 'checks'>): Plan {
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
