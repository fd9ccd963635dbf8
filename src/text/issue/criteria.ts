import { isAside, isAttestation, isPlaceholder, mentionsFiling } from './boilerplate.js';
import { isActualBehaviourLabel, meaningOf, normaliseLabel } from './labels.js';
import {
  BOLD_RANK,
  beforeActualBehaviour,
  type Label,
  labelBeforeColon,
  labelOf,
  looksLikeField,
  NUMBERED_CRITERION,
  PLAIN_RANK,
} from './line-label.js';
import { joinLines, type Line } from './lines.js';
import { type Item, type Part, SUMMARY_DEPTH } from './outline.js';
import { expectationsIn, rowsOf } from './tables.js';

const ENDS_IN_COLON = /[:：]$/;
const NEEDED_VERSION = /^\S+(?: \S+)?:? [<>=≥~^v ]*\d[\d.x]*\+?$/;
/** A label that this misses only costs a small model call. */
const FORMAL_LABEL = /^[^:]*(?:accept|[ck]rit[eè]r|require|done)/i;

interface Section {
  rank: number;
  /** A label with its answer on the same line covers only that paragraph. */
  oneParagraph: boolean;
  /** Set for "Requirements", which may also list what a contributor must do before filing. */
  ambiguous: boolean;
  /** Its label asks for criteria or requirements as such, rather than for the expected behaviour. */
  formal?: boolean;
  /** Its label is a list item, so the next label will be one too. */
  inList?: boolean;
  found: number;
}

export interface FoundCriteria {
  criteria: string[];
  /** Whether the author listed them all as criteria. Under "Expected behavior", people also write other things. */
  areFormal: boolean;
}

/**
 * Finds the acceptance criteria. Each top-level item, paragraph or table row under a matching label is one criterion.
 */
export function findCriteria(outline: Part[]): FoundCriteria {
  const reader = new CriteriaReader();
  for (const part of outline) reader.read(part);
  return reader.finish();
}

class CriteriaReader {
  private readonly criteria = new Set<string>();
  private areFormal = true;
  private section: Section | undefined;
  private paragraph: string[] = [];
  /** The section to resume after a `<details>` block inside it. */
  private aroundDetails: Section | undefined;

  read(part: Part): void {
    if (part.kind !== 'line' || part.opensParagraph) this.endParagraph(part);
    if (part.kind === 'heading') this.readHeading(part.line, part.depth);
    else if (part.kind === 'line') this.readLine(part.line, part.opensParagraph);
    else if (part.kind === 'list') this.readList(part.items);
    else if (part.kind === 'table') this.readTable(part.header, part.rows);
    else if (part.kind === 'details-end') this.section = this.aroundDetails;
    else if (part.kind === 'code' && this.section?.rank === PLAIN_RANK) this.section = undefined;
    // A rule right under a label only underlines it.
    else if (part.kind === 'rule' && this.section?.found) this.section = undefined;
  }

  finish(): FoundCriteria {
    this.endParagraph();
    return { criteria: [...this.criteria], areFormal: this.areFormal };
  }

  private readHeading(line: Line, depth: number): void {
    if (depth === SUMMARY_DEPTH) this.aroundDetails = this.section;
    const label = labelBeforeColon(line, true);
    const answered = label?.meaning === 'criteria' && label.answer !== '';
    const meaning = answered ? 'criteria' : meaningOf(line.text, true);
    if (meaning === 'criteria') this.open(depth, line.text, '');
    else if (meaning === 'other' || depth <= (this.section?.rank ?? 0)) this.section = undefined;
    if (answered) this.add(label.answer);
  }

  private readLine(line: Line, opensParagraph: boolean): void {
    const label = labelOf(line);
    const repeatsLabel = this.section?.found === 0 && line.lead === '' && label?.meaning !== 'other';
    if (repeatsLabel && isPlaceholder(line.text)) return;
    if (label?.meaning === 'criteria') {
      this.endParagraph();
      this.open(label.rank, line.text, label.answer);
    } else if (label ? this.endsSection(label, line) : this.isNextField(line, opensParagraph)) {
      this.endParagraph();
      this.section = undefined;
    } else if (this.section && !isPlaceholder(line.text) && !isAside(line.text)) {
      const isSubheading = label?.rank === BOLD_RANK && label.answer === '' && !/[.。!]$/.test(line.text);
      if (isSubheading || NUMBERED_CRITERION.test(line.text)) this.endParagraph();
      if (!isSubheading) this.paragraph.push(line.text);
    }
  }

  private endsSection(label: Label, line: Line): boolean {
    if (!this.section) return true;
    const isEmpty = this.section.found === 0 && this.paragraph.length === 0;
    // "Error: no such file" may be the very thing that is expected.
    if (label.meaning === 'other') return !(isEmpty && label.rank === PLAIN_RANK && /^error: ./i.test(line.text));
    if (label.rank === PLAIN_RANK) return this.section.rank === PLAIN_RANK && !isEmpty && label.answer === '';
    return label.rank <= this.section.rank && !(isEmpty && /[.。!]$/.test(line.text));
  }

  /**
   * Whether the line starts the template's next field. Without markup, only its shape tells an unknown label from the
   * answer.
   */
  private isNextField(line: Line, opensParagraph: boolean): boolean {
    const { section } = this;
    if (!section || section.found + this.paragraph.length === 0 || !looksLikeField(line)) return false;
    return section.oneParagraph || (section.rank === PLAIN_RANK && opensParagraph);
  }

  private readList(items: Item[]): void {
    const [first] = items[0]?.lines ?? [];
    if (this.section?.inList && first && (labelOf(first) || looksLikeField(first))) this.section = undefined;
    for (const item of isChecklist(items, this.section?.ambiguous) ? [] : items) {
      const label = item.lines[0] && labelOf(item.lines[0]);
      if (!this.section || label?.meaning === 'criteria') this.readLabelsInItem(item);
      else if (
        label?.meaning === 'other' &&
        this.section.rank >= BOLD_RANK &&
        isActualBehaviourLabel(item.text.split(/[:：]/)[0] ?? '')
      )
        break;
      else if (!item.struck && !(item.checked !== null && isAttestation(item.text))) this.add(textOf(item));
    }
    if (this.section?.oneParagraph || this.section?.rank === PLAIN_RANK) this.section = undefined;
    // The answer to a list's last item may stand below the list.
    const [last, ...more] = items.at(-1)?.lines ?? [];
    const label = last && more.length === 0 ? labelOf(last) : undefined;
    if (!this.section && label?.meaning === 'criteria' && label.answer === '' && items.at(-1)?.checked !== false)
      this.section = { rank: BOLD_RANK, oneParagraph: false, ambiguous: false, inList: true, found: 0 };
  }

  /** Reads labels such as `- Expected: …`, at any depth of a list of steps. */
  private readLabelsInItem(item: Item): void {
    const labels = item.lines.map(labelOf);
    const start = labels.findIndex((label) => label?.meaning === 'criteria');
    const answer = labels[start]?.answer;
    if (answer === undefined) return;
    const end = labels.findIndex((label, index) => index > start && label?.meaning === 'other');
    if (start === 0 && end < 0 && answer === '' && item.nested.length > 0) {
      for (const nested of item.nested) this.add(textOf(nested));
    } else {
      const rest = item.lines.slice(start + 1, end < 0 ? undefined : end).filter(({ text }) => !isPlaceholder(text));
      this.add(`${beforeActualBehaviour(answer)} ${joinLines(rest)}`.trim());
    }
  }

  private readTable(header: string[], rows: string[][]): void {
    for (const text of this.section ? rowsOf(rows) : expectationsIn(header, rows)) this.add(text);
  }

  private open(rank: number, label: string, answer: string): void {
    const outer = this.section;
    // A matching label inside a matching section does not narrow it.
    if (!outer || outer.rank >= rank || outer.oneParagraph) {
      const ambiguous = /^(?:requirements?|requisitos|anforderungen)$/.test(normaliseLabel(label.slice(0, 200)));
      this.section = { rank, oneParagraph: answer !== '', ambiguous, formal: FORMAL_LABEL.test(label), found: 0 };
    }
    if (!isPlaceholder(answer)) this.paragraph.push(beforeActualBehaviour(answer));
  }

  private endParagraph(next?: Part): void {
    const lines = this.paragraph;
    this.paragraph = [];
    const isLeadIn = ENDS_IN_COLON.test(lines.at(-1) ?? '') && next !== undefined && next.kind !== 'heading';
    const kept = isLeadIn ? lines.slice(0, lines.findLastIndex((line) => /[.。!]$/.test(line)) + 1) : lines;
    this.add(kept.join(' '));
    if (this.section?.oneParagraph && !isLeadIn) this.section = undefined;
  }

  private add(text: string): void {
    if (isPlaceholder(text)) return;
    this.criteria.add(text);
    this.areFormal &&= this.section?.formal === true;
    if (this.section) this.section.found++;
  }
}

/** Whether the list is a template's checklist for filing, or the versions needed to run the software. */
function isChecklist(items: Item[], ambiguous = false): boolean {
  const attestations = items.filter((item) => isAttestation(item.text)).length;
  if (!ambiguous) return attestations * 2 > items.length;
  if (items.every((item) => NEEDED_VERSION.test(item.text))) return true;
  // An issue form cannot be submitted until its required boxes are ticked, so such boxes are always ticked.
  return (
    attestations > 0 || items.filter((item) => item.checked && mentionsFiling(item.text)).length * 2 >= items.length
  );
}

function textOf(item: Item): string {
  return joinLines(item.lines.filter((line) => !isPlaceholder(line.text)));
}
