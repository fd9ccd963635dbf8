import { toString as plainText } from 'mdast-util-to-string';
import type { ProbedHypothesis } from '../core/diagnose/hypotheses.js';
import { marker } from '../core/ledger/markers.js';
import { MAX_BODY } from '../core/plan/plan-format.js';
import type { Answered } from '../core/question/schema.js';
import type { Change, Submission } from '../core/results/index.js';
import { inline, prose } from '../text/escape.js';
import { parseMarkdown } from '../text/markdown.js';
import { diagnosedSections } from './diagnosis.js';
import { blocks, link } from './markdown.js';
import { type EvidenceFacts, proofBlock, testPlan, warningBlock } from './pull-evidence.js';
import { answeredText } from './question.js';

const ASKS_FOR_TESTS = /\b(test(s|ed|ing)?|verif(y|ied|ication)|validation|qa)\b/i;

export interface PullFacts extends EvidenceFacts {
  /** Null for a local run, whose issue number means nothing to anybody else. */
  issue: number | null;
  /** Our block of closing keywords. Null if we do not know which issue the work is for. */
  links: string | null;
  change: Change;
  submission: Submission;
  planUrl: string | null;
  approvedBy: string | null;
  /** The implementer's question and its answer, which came after the approval and so are in no plan. */
  answered?: Answered | undefined;
  /** The results of probing a diagnosis's hypotheses. */
  verdicts: ProbedHypothesis[];
  template: string | undefined;
}

interface Section {
  heading: string;
  name: string;
  /** The template's own blocks under the heading. A `prompt` is only a comment, which says what to write in its place. */
  parts: { source: string; kind: 'prompt' | 'checklist' | 'text' }[];
}

function sectionsOf(template: string): Section[] {
  const sections: Section[] = [{ heading: '', name: '', parts: [] }];
  for (const node of parseMarkdown(template).children) {
    const source = template.slice(node.position?.start.offset ?? 0, node.position?.end.offset ?? 0);
    const current = sections.at(-1) as Section;
    const isBoldLine = node.type === 'paragraph' && node.children.length === 1 && node.children[0]?.type === 'strong';
    if (node.type === 'heading' || isBoldLine) {
      sections.push({ heading: source, name: plainText(node), parts: [] });
      continue;
    }
    const isChecklist = node.type === 'list' && node.children.some(({ checked }) => typeof checked === 'boolean');
    const isPrompt = node.type === 'html' && source.replace(/<!--.*?(?:-->|$)/gs, '').trim() === '';
    current.parts.push({ source, kind: isPrompt ? 'prompt' : isChecklist ? 'checklist' : 'text' });
  }
  return sections;
}

/**
 * A section's text with ours added. Ours replaces the first prompt. Without one it goes last, or first if there is a
 * checklist, which must stay with the sentence that introduces it.
 */
function fillSection({ parts }: Section, ours: string | undefined): string {
  if (!ours) return blocks(...parts.map(({ source }) => source));
  const prompt = parts.findIndex(({ kind }) => kind === 'prompt');
  const otherwise = parts.some(({ kind }) => kind === 'checklist') ? 0 : parts.length;
  const shown = parts.map(({ source, kind }) => kind !== 'prompt' && source);
  return blocks(...shown.toSpliced(prompt < 0 ? otherwise : prompt, 0, ours));
}

const comparable = (heading: string): string => heading.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/**
 * Fills in the repository's template, keeping its order, headings and sentences. Its boxes stay unticked, since only a person may
 * tick one.
 */
function fillTemplate(template: string, facts: PullFacts): string {
  const sections = sectionsOf(template);
  const answerTo = ({ name }: Section): string | undefined =>
    facts.submission.templateAnswers?.find(({ heading }) => name && comparable(heading) === comparable(name))?.text;
  const forTests = sections.find(({ name }) => ASKS_FOR_TESTS.test(name));
  const filled = sections.map((section) => {
    const answer = answerTo(section);
    const ours = section === forTests ? testPlan(facts) : answer && prose(answer);
    return blocks(section.heading, fillSection(section, ours));
  });
  const answered = sections.some((section) => section !== forTests && answerTo(section));
  return blocks(
    !answered && prose(facts.submission.summary),
    ...filled,
    !forTests && blocks('## Test plan', testPlan(facts)),
  );
}

export function pullBody(facts: PullFacts): string {
  const { issue, submission, template, planUrl, approvedBy } = facts;
  const withHeaderAndFooter = (middle: string): string =>
    blocks(
      marker('pull', issue === null ? {} : { issue }),
      warningBlock(facts),
      proofBlock(facts),
      facts.links,
      middle,
      facts.answered && blocks('## Decided after the plan', answeredText(facts.answered)),
      submission.leftOut && blocks('## Left out', prose(submission.leftOut)),
      `<sub>Written by models through fix-issue, from ${link('a plan', planUrl)}${approvedBy ? ` that ${inline(approvedBy)} approved` : ''}.</sub>`,
    );
  const diagnosis = facts.contract?.diagnosis;
  if (diagnosis)
    return withHeaderAndFooter(
      blocks(diagnosedSections(diagnosis, submission, facts.verdicts), '## Test plan', testPlan(facts)),
    );
  const templated = template?.trim() && withHeaderAndFooter(fillTemplate(template, facts));
  if (templated && templated.length <= MAX_BODY) return templated;
  const rootCause = submission.rootCause && `**Root cause:** ${inline(submission.rootCause)}`;
  return withHeaderAndFooter(
    blocks('## Summary', prose(submission.summary), rootCause, '## Test plan', testPlan(facts)),
  );
}
