import { isAttestation, isPlaceholder } from './boilerplate.js';
import { meaningOf, normaliseLabel } from './labels.js';
import { accentlessPattern } from './normalise.js';
import type { Item, Part } from './outline.js';

export interface UmbrellaItem {
  text: string;
  done: boolean;
}

const FAULTS =
  'bugs|issues|problems|defects|regressions|glitches|papercuts|crashes|errores|problemas|fallos|erros|bogues|problemes|problemi|fehler|probleme|ошибки|ошибок|баги|багов|проблемы|проблем';
const SEVERAL =
  'several|multiple|some|few|couple of|various|separate|unrelated|independent|distinct|different|following|leftover|remaining|these|list of|collection of|two|three|four|five|six|seven|eight|nine|ten|\\d+|varios|varias|algunos|alguns|dos|dois|tres|plusieurs|quelques|deux|trois|mehrere|einige|zwei|drei|diversi|несколько|две|три';

/** Phrases by which an issue says that it collects several things. */
const ANNOUNCES_SEVERAL = accentlessPattern(
  [
    '(?:^| )(?:umbrella|epic|(?:meta|tracking|parent) (?:issue|bug|ticket)|sammel(?:ticket|issue))(?: |$)',
    '^(?:tracking|tracker|(?:this (?:issue )?)?(?:tracks|collects))(?! (?:pixel|code|id|number)) ',
    `(?:^| )(?:${SEVERAL}) (?:(?!steps|times|of|to|with)\\p{L}+ ){0,2}(?:${FAULTS}|things (?:\\p{L}+ ){0,2}(?:broken|wrong))(?: |$)`,
    '(?:多个|几个|一些|以下|若干|[两三四五]个).{0,6}(?:问题|bug|缺陷)|(?:问题|bug) ?(?:汇总|列表|清单)|(?:複数|いくつか|以下)の.{0,6}(?:バグ|不具合|問題)|(?:여러|몇 가지).{0,8}(?:버그|문제)',
  ].join('|'),
);
/** A label above a list of separate bugs. */
const BUG_LIST_LABEL = accentlessPattern(
  `^(?:(?:known|open|other|remaining|small|minor|ui|list of) )?(?:${FAULTS}|sub ?issues|child issues|findings)(?: (?:found|list|to fix|so far|encontrad[oa]s|trouves|rencontres))?$|^(?:不具合|バグ)(?:一覧|リスト)$|^버그 목록$`,
);
/** A label above some other kind of list. */
const OTHER_LIST_LABEL = accentlessPattern(
  [
    '(?:^| )(?:steps?|repro\\p{L}*|tried|attempt\\p{L}*|workarounds?|troubleshooting|checklist|checks|validations?|prerequisites?|preflight|confirm\\p{L}*|terms|participation)(?: |$)',
    '^(?:before|related|see also|references?|similar|blocked by|depends on|dependencies|duplicates?|out of scope|non goals|options|alternatives|possible|proposed|suggested|symptoms|notes?|test plan|testing)(?: |$)',
    '^(?:(?:affected|which|what) .*|.* affected|environment|platforms?|browsers?|versions?|operating systems?|(?:implementation )?plan|implementation)$',
    '^(?:(?:issue |request |report )?(?:type|kind|category)(?: of .*)?|priority|severity|frequency|impact|i (?:m|am) submitting.*|this (?:issue )?is(?: an?)?)$',
    '(?:^| )(?:pasos|passos|etapes|schritte|шаги)(?: |$)|步骤|步驟|手順|試した|尝试|재현',
  ].join('|'),
);
/** Several faults with one cause are one piece of work. */
const ONE_CAUSE = /\b(?:caus(?:es|ed|ing)|lead(?:s|ing) to|result(?:s|ing) in|because of this|same (?:root )?cause)\b/;
const TASK_LIST_LABEL = /^(?:tasks?|task ?list|to ?dos?|items|work items|remaining|open|done|backlog)$/;

const ISSUE_REFERENCE =
  /^(?:(?:[\w.-]+(?:\/[\w.-]+)+)?[#!]\d+|g[hl]-\d+|https?:\/\/\S+\/(?:issues|work_items|pull|merge_requests)\/\d+)|\(?#\d+(?:\+s?)?\)?$/i;
const STEP_OF_A_FIX =
  /^(?:add|update|write|set|create|implement|remove|delete|run|test|document|bump|release|publish|deploy|review|merge|refactor|rename|move|change|check|verify|ensure|make|use|install|open|investigate|reproduce|find|define|design|migrate|replace|extract|expose|wire)\b/i;
/** For languages without spaces, where words cannot be counted and an imperative does not come first. */
const UNSPACED_FAULT = /无法|不能|错误|失败|崩溃|异常|無法|錯誤|ない|ません|エラー|落ちる|間違|失敗/;
const NUMBERED_FAULT = /^(?:bug|issue|problem|defect|问题|問題|不具合) ?#?\d+\s*[:：.)–—-]\s*(?=\S)/i;
const NUMBERED_HEADING = /^\d+[.)、]\s*(?=\S)/;
const MARKED_DONE =
  /^[✅✔☑]|[✅✔]\ufe0f?$|[([](?:done|fixed|resolved|closed|won['’]?t ?fix)(?: (?:in|by) [^()[\]]{1,40})?[)\]]/i;

interface ListInContext {
  items: Item[];
  /** The normalised heading above the list, and the line that introduces it. */
  heading: string;
  leadIn: string;
  /** Under a label for criteria or for another section of a template. */
  excluded: boolean;
  /** Earlier text says that the issue collects several things. */
  announced: boolean;
}

/** The separate pieces of work that an issue lists, in order; none if it is about one thing. */
export function findUmbrellaItems(outline: Part[]): UmbrellaItem[] {
  const lists = listsInContext(outline).filter((list) => !list.excluded && !isTemplateChecklist(list.items));
  const taskLists = lists.filter((list) => list.items.some((item) => item.checked !== null));
  const candidates = [
    numberedSections(outline),
    taskLists.filter(listsSeparateTasks).flatMap(umbrellaItemsOf),
    lists.filter((list) => !taskLists.includes(list) && listsSeparateFaults(list)).flatMap(umbrellaItemsOf),
  ];
  return candidates.find((found) => found.length >= 2) ?? [];
}

function listsInContext(outline: Part[]): ListInContext[] {
  const lists: ListInContext[] = [];
  let headings: { depth: number; text: string }[] = [];
  let leadIn = '';
  let announced = false;
  for (const part of outline) {
    if (part.kind === 'heading' || part.kind === 'line') {
      const text = part.line.text.slice(0, 400);
      announced ||= ANNOUNCES_SEVERAL.test(normaliseLabel(text));
      leadIn = part.kind === 'line' ? text : '';
      if (part.kind === 'heading')
        headings = [...headings.filter((above) => above.depth < part.depth), { depth: part.depth, text }];
    } else if (part.kind === 'list') {
      const heading = headings.at(-1)?.text ?? '';
      const label = leadIn.length <= 60 || /[:：]$/.test(leadIn) ? leadIn : '';
      const excluded =
        !ANNOUNCES_SEVERAL.test(normaliseLabel(label)) &&
        ([heading, label].some(
          (text) => OTHER_LIST_LABEL.test(normaliseLabel(text)) && !(announced && /^checklist$/i.test(text)),
        ) ||
          [label, ...headings.map((above) => above.text)].some((text) => meaningOf(text, true) === 'criteria'));
      lists.push({
        items: part.items.flatMap(ungrouped),
        heading: normaliseLabel(heading),
        leadIn: normaliseLabel(leadIn),
        excluded,
        announced,
      });
    }
  }
  return lists;
}

/** Replaces a bullet that has no checkbox, and only groups others, with the items under it. */
function ungrouped(item: Item): Item[] {
  return item.checked === null && item.nested.some((nested) => nested.checked !== null) ? item.nested : [item];
}

function isTemplateChecklist(items: Item[]): boolean {
  return items.filter((item) => isAttestation(item.text)).length * 2 >= items.length;
}

function listsSeparateTasks(list: ListInContext): boolean {
  if (list.announced || isLabelledAsBugList(list) || majority(list.items, (text) => ISSUE_REFERENCE.test(text)))
    return true;
  // Without a label, go by the wording: separate bugs are statements, and the steps of one fix are imperatives.
  const isUnlabelled = list.heading === '' || TASK_LIST_LABEL.test(list.heading);
  const readsAsFault = (text: string): boolean =>
    !STEP_OF_A_FIX.test(text) && (text.split(' ', 3).length === 3 || UNSPACED_FAULT.test(text));
  return isUnlabelled && list.items.every((item) => item.checked !== null) && majority(list.items, readsAsFault);
}

function listsSeparateFaults(list: ListInContext): boolean {
  if (ONE_CAUSE.test(list.leadIn)) return false;
  if (isLabelledAsBugList(list) || ANNOUNCES_SEVERAL.test(list.leadIn) || ANNOUNCES_SEVERAL.test(list.heading))
    return true;
  if (list.heading + list.leadIn === '' && list.items.every(({ text }) => /^#\d+(?:\+s?)?$/.test(text))) return true;
  return majority(list.items, (text) => NUMBERED_FAULT.test(text) || (list.announced && ISSUE_REFERENCE.test(text)));
}

function isLabelledAsBugList(list: ListInContext): boolean {
  return BUG_LIST_LABEL.test(list.heading) || BUG_LIST_LABEL.test(list.leadIn);
}

/** Finds items that each have a section: "Bug 1: …", or "1. …" after the issue has announced several. */
function numberedSections(outline: Part[]): UmbrellaItem[] {
  const found: UmbrellaItem[] = [];
  let announced = false;
  for (const part of outline) {
    if (part.kind !== 'heading' && part.kind !== 'line') continue;
    const { text, lead, struck } = part.line;
    const isTitle = part.kind === 'heading' || lead !== '';
    const number = NUMBERED_FAULT.exec(text) ?? (announced && isTitle ? NUMBERED_HEADING.exec(text) : null);
    const title = text.slice(number?.[0].length);
    if (number && meaningOf(title, true) === 'unknown')
      found.push({ text: title, done: struck || MARKED_DONE.test(text) });
    const words = normaliseLabel(text.slice(0, 400));
    announced ||= ANNOUNCES_SEVERAL.test(words) || BUG_LIST_LABEL.test(words);
  }
  return found;
}

function umbrellaItemsOf(list: ListInContext): UmbrellaItem[] {
  return list.items
    .filter((item) => !isPlaceholder(item.text))
    .map((item) => ({ text: item.text, done: item.checked === true || item.struck || MARKED_DONE.test(item.text) }));
}

function majority(items: Item[], holds: (text: string) => boolean): boolean {
  return items.filter((item) => holds(item.text)).length * 2 > items.length;
}
