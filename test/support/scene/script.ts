// Scripted models. They prove the harness, and say nothing about the prompts.
import type { Answer, RequestBody } from '../messages/index.ts';
import { advise } from './advice.ts';
import { DIAGNOSING } from './diagnosis.ts';
import { commit, done, FIXED, PLAN, ruling, submit, TEST_WITH_REGRESSION } from './project.ts';

const KINDS = {
  ask: /^Answer this question/m,
  classify: 'Classify the issue',
  intake: 'Sort the issue',
  criteria: 'List the criteria',
  plan: /^This (is a bug|issue's type)/,
  diagnose: 'Build a loop',
  checks: 'Name the setup and the checks',
  mapping: 'Map each criterion',
  implement: 'Carry out the plan',
  fix: 'Deal with what the briefing lists',
  correctness: 'Your lens is correctness',
  conventions: 'Your lens is conventions',
  coverage: 'Your lens is coverage',
  security: 'Your lens is security',
  performance: 'Your lens is performance',
  scope: 'Your lens is scope',
  own: /^Your lens is [\w-]+\. The maintainers wrote it/,
  tester: 'Write the independent tests',
  triage: 'Rule on every finding',
  reply: 'Rule again on the finding',
  ci: 'Rule on every failed check',
  retro: 'Look back on the work',
};
export type Kind = keyof typeof KINDS;

/** One request, as the model would see it. */
export interface Asked {
  kind: Kind;
  /** Counted from 0: which conversation of this kind, and which turn of it. */
  conversation: number;
  turn: number;
  model: string;
  briefing: string;
  instruction: string;
  /** What the last calls gave, joined. */
  results: string;
  body: RequestBody;
}

/** A list of answers, one per turn, or a function. Undefined falls back on the default. */
export type Part = Answer[] | ((asked: Asked) => Answer | undefined | Promise<Answer | undefined>);
export type Script = Partial<Record<Kind, Part>>;

const numbers = (text: string, form: RegExp) => [...text.matchAll(form)].map(([, number]) => Number(number));

/** The findings that a fixer or the judge is shown. */
export const findingIds = ({ briefing }: Asked) =>
  [...briefing.matchAll(/<finding[^>]*>\n(?:id: )?([\w.-]+)/g)].map(([, id]) => id as string);
export const earlierIds = ({ briefing }: Asked) =>
  [...briefing.matchAll(/<finding about="earlier">\nid: (\S+)/g)].map(([, id]) => id as string);

const noFindings = () => submit({ findings: [] });

/** By default all goes well: the bug is fixed, nothing is found, and whatever a test makes go wrong is fixed at once. */
const DEFAULTS: Record<Kind, (asked: Asked) => Answer> = {
  classify: () => submit({ type: 'bug', title: 'Fix the mean', evidence: 'gives 4' }),
  intake: () => advise(),
  ask: () => submit({ answer: 'It divides at `mean.js:1`.', quotes: [{ at: 'mean.js:1', quote: 'exports.mean =' }] }),
  retro: () => submit({ proposals: [] }),
  criteria: ({ briefing }) => {
    const expected = /<expected>\n(.*)\n<\/expected>/s.exec(briefing)?.[1];
    return submit({ criteria: expected?.split(/(?:^|\n)\d+\. /).slice(1) ?? ['mean([1, 3]) is 2'] });
  },
  plan: () => submit(PLAN),
  diagnose: ({ turn }) => DIAGNOSING[turn] as Answer,
  checks: () => submit({ setup: [], checks: PLAN.checks }),
  mapping: ({ briefing }) => {
    const criteria = numbers(/<criteria>(.*)<\/criteria>/s.exec(briefing)?.[1] ?? '', /^(\d+)\. /gm);
    return submit({ criteria: criteria.map((criterion) => ({ criterion, task: 1, note: '' })) });
  },
  implement: ({ turn }) => (turn === 0 ? commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }) : done()),
  fix: (asked) => {
    const pushes = numbers(asked.briefing.match(/<earlier-pushes>[^<]*/)?.[0] ?? '', /^(\d+)\. /gm).length;
    const findings = findingIds(asked).map((id) => ({
      id,
      outcome: 'fixed',
      evidence: 'Ran the repro before and after.',
    }));
    return asked.turn === 0
      ? commit({ 'mean.js': `${FIXED}// fixed after push ${pushes}\n` }, 'Answer the review')
      : done({ findings });
  },
  correctness: noFindings,
  conventions: noFindings,
  coverage: noFindings,
  security: noFindings,
  performance: noFindings,
  scope: noFindings,
  own: noFindings,
  tester: () => submit({ tests: [], noTestsBecause: 'This test is about something else.' }),
  triage: (asked) =>
    submit({
      rulings: findingIds(asked).map((id) => ruling(id, earlierIds(asked).includes(id) ? 'RESOLVED' : 'CONFIRMED')),
    }),
  reply: () => submit({ verdict: 'STANDS', answer: 'It still divides by zero at mean.js:1.' }),
  ci: ({ briefing }) =>
    submit({
      checks: numbers(briefing, /about="number (\d+)"/g).map((check) => ({
        check,
        caused: true,
        explanation: 'It fails in mean.js.',
      })),
    }),
};

export function playing(script: Script) {
  const asked: Asked[] = [];

  async function answer(body: RequestBody): Promise<Answer> {
    // biome-ignore lint/suspicious/noExplicitAny: the test double has checked the request's shape
    const turns = [...body.messages] as { role: string; content: any[] }[];
    // A gateway gets the instruction in a message of its own.
    if (turns[2]?.content.length === 1)
      turns.splice(2, 2, { role: 'user', content: turns.slice(2, 4).flatMap(({ content }) => content) });
    const [{ content }, { text: instruction }] = turns[2]?.content ?? [];
    // `doctor` only asks whether the model can call a tool.
    if (instruction === 'Call the `submit` tool now.') return [{ tool: 'submit', input: {} }];
    // With images, the text is the first of several blocks.
    const briefing = typeof content === 'string' ? content : content[0].text;
    const kind = (Object.keys(KINDS) as Kind[]).find((name) => instruction.match(KINDS[name]));
    if (!kind) throw new Error(`No part for: ${instruction}`);
    // After the opening three, each turn ends in one user message.
    const turn = turns.slice(3).filter(({ role }) => role === 'user').length;
    const begun = asked.filter((earlier) => earlier.kind === kind && earlier.turn === 0).length;
    const results =
      turn === 0 ? '' : (turns.at(-1)?.content ?? []).map((block) => block.content ?? block.text).join('\n');
    const now = {
      kind,
      conversation: turn === 0 ? begun : begun - 1,
      turn,
      model: body.model,
      briefing,
      instruction,
      results,
      body,
    };
    asked.push(now);
    const part = script[kind];
    return (Array.isArray(part) ? part[turn] : await part?.(now)) ?? DEFAULTS[kind](now);
  }

  return { asked, answer };
}
