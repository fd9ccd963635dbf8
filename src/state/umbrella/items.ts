import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import { digestOf } from '../../core/digest.js';
import { includesLabel } from '../../core/ledger/labels.js';
import type { Ledger } from '../../core/ledger/ledger.js';
import { readMarker } from '../../core/ledger/markers.js';
import { itemsByPriority, type ListedItem } from '../../core/umbrella/schema.js';
import type { Forge, Issue } from '../../forge/forge.js';
import { type FoundIssue, idOf } from '../../forge/tracker.js';
import { cutEnd } from '../../text/cut.js';
import { issueOfItem } from '../../text/issue/item-reference.js';
import { readItems } from '../../text/issue.js';
import { linkedIssues } from '../adopt.js';
import { type IssueState, marked, readIssueState } from '../issue-state.js';
import { isUnderWay } from './in-progress.js';

const MAX_TITLE = 200;
/** As many as GitHub allows sub-issues. */
const MAX_LOOKUPS = 100;
const MAX_READ = 10;

interface Listed extends ListedItem {
  body: string;
}

/** A person's own plan is for whatever they wrote it for, so no item is chosen for it unless they name one. */
export async function hasOwnPlan({ mode, forge }: Services, { comments }: IssueState): Promise<boolean> {
  if (mode.kind === 'terminal' && mode.planFile) return true;
  return (await marked(forge, comments, 'dispatch')).at(-1)?.fields.file !== undefined;
}

/** The items of an issue as they stand now: its sub-issues by number, then its own list. Empty if it is about one thing. */
export async function listItems(forge: Forge, issue: Issue, ledger: Ledger, config: Config): Promise<ListedItem[]> {
  const subIssues = issue.subIssues?.total === 0 ? [] : await forge.subIssues(issue.number);
  const lines = readItems(issue.body);
  if (subIssues.length + lines.length === 0) return [];
  const home = (await forge.repository()).name.toLowerCase();
  const items = new Map<string, Listed>();
  const keep = (item: Listed): unknown => items.has(item.key) || items.set(item.key, item);
  for (const child of subIssues.sort((a, b) => a.number - b.number)) keep(fromIssue(child, home, config));

  let lookups = 0;
  for (const { text, done } of lines) {
    const key = digestOf(text.toLowerCase()).slice(0, 12);
    const line = { key, title: cutEnd(text, MAX_TITLE), number: null, done, held: null, labels: [], body: '' };
    const named = forge.host ? issueOfItem(text, forge.host) : undefined;
    const id = named && keyOf(named.repository ?? home, named.number, home);
    if (id && (items.has(id) || id === `#${issue.number}`)) continue;
    if (!named || !id) keep(line);
    else if (done) keep({ ...line, key: id });
    else if (++lookups > MAX_LOOKUPS) keep({ ...line, held: `is beyond the first ${MAX_LOOKUPS} links` });
    else {
      const found = await forge.findIssue(named.number, named.repository);
      // "Crash on start (#12)" may only name the pull request that caused it.
      if (found && (!found.isPull || named.alone)) keep(fromIssue(found, home, config));
      else if (found?.open) keep({ ...line, held: `has pull request ${id}` });
      else keep({ ...line, held: named.alone ? 'cannot be found' : null });
    }
  }
  await holdWhatIsTaken(forge, items, ledger);
  await holdWhatStandsAlone(forge, items, config);
  return [...items.values()].map(({ body: _body, ...item }) => item);
}

/** An item's key is stored, and is in lower case. */
function keyOf(repository: string, number: number, home: string): string {
  return idOf({ repository, number }, home).toLowerCase();
}

function fromIssue(issue: FoundIssue, home: string, config: Config): Listed {
  const key = keyOf(issue.repository, issue.number, home);
  const { labels, body } = issue;
  const item = { key, labels, body, done: !issue.open };
  // Its title may be private, and GitHub shows it to those who may see it.
  if (!key.startsWith('#')) return { ...item, title: key, number: null, held: 'is in another repository' };
  const waits = (['duplicate', 'blocked', 'needs-info'] as const).find((name) =>
    includesLabel(labels, config.labels[name]),
  );
  const held =
    (issue.isPull && 'is a pull request') ||
    (issue.subIssues?.open && 'has sub-issues of its own') ||
    (waits && `is labelled "${config.labels[waits]}"`);
  return { ...item, title: cutEnd(issue.title, MAX_TITLE), number: issue.number, held: held || null };
}

/** By our own earlier pull requests, and by anybody's open one. */
async function holdWhatIsTaken(forge: Forge, items: Map<string, Listed>, { taken = [], work }: Ledger): Promise<void> {
  const current = work.item &&
    work.pull && { key: work.item.key, pull: work.pull.number, partial: work.partial ?? false };
  for (const { key, pull, partial, merged } of current ? [...taken, { ...current, merged: false }] : taken) {
    const item = items.get(key);
    if (!item || item.done) continue;
    const state = merged ? 'merged' : (await forge.pull(pull)).state;
    if (state === 'merged') item.done = !partial;
    if (state === 'open') item.held = forge.local ? 'has a branch' : `has pull request #${pull}`;
  }
  if (![...items.values()].some(({ number, done, held }) => number && !done && !held)) return;
  for (const pull of await forge.pulls()) {
    for (const number of [Number(readMarker(pull.body, 'pull')?.issue), ...(await linkedIssues(forge, pull))]) {
      const item = items.get(`#${number}`);
      if (item) item.held ??= `has pull request #${pull.number}`;
    }
  }
}

/**
 * One pull request must not close an issue that is a list itself, or one with work of its own. Finding out is dear, so
 * only the next in turn is read.
 */
async function holdWhatStandsAlone(forge: Forge, items: Map<string, Listed>, { priorities }: Config): Promise<void> {
  for (const { key, number } of itemsByPriority([...items.values()], priorities).slice(0, MAX_READ)) {
    const item = items.get(key) as Listed;
    if (readItems(item.body).length > 0) item.held = 'lists items of its own';
    else if (number && isUnderWay((await readIssueState(forge, number)).ledger))
      item.held = 'is being worked on by itself';
    else return;
  }
}
