// Lists an umbrella's items. An item that cannot be worked on now has the reason in `held`.

import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import { digestOf } from '../../core/digest.js';
import { includesLabel } from '../../core/ledger/labels.js';
import type { Ledger } from '../../core/ledger/ledger.js';
import { readMarker } from '../../core/ledger/markers.js';
import { issueThread } from '../../core/thread.js';
import { itemsByPriority, type ListedItem } from '../../core/umbrella/schema.js';
import type { Forge } from '../../forge/forge.js';
import type { Issue } from '../../forge/threads.js';
import type { FoundIssue } from '../../forge/tracker.js';
import { pullMention } from '../../render/markdown.js';
import { cutEnd } from '../../text/cut.js';
import { issueOfItem } from '../../text/issue/item-reference.js';
import { formatReference, type IssueReference } from '../../text/issue/references.js';
import { parseUmbrellaItems } from '../../text/issue.js';
import { findIssuesClosedBy } from '../adopt.js';
import { findOwnComments, type IssueState, readIssueState } from '../issue-state.js';
import { isInProgress } from './in-progress.js';

const MAX_TITLE = 200;
/** The most linked issues to look up. It equals GitHub's limit on sub-issues. */
const MAX_LOOKUPS = 100;
const MAX_ITEMS_CHECKED = 10;

interface ItemWithBody extends ListedItem {
  body: string;
}

/** Whether the user supplied a plan file. It may cover anything, so no item is chosen for it unless they name one. */
export async function hasOwnPlan({ mode, forge }: Services, { comments }: IssueState): Promise<boolean> {
  if (mode.kind === 'terminal' && mode.planFile) return true;
  return (await findOwnComments(forge, comments, 'dispatch')).at(-1)?.fields.file !== undefined;
}

/** Reads an issue's current items: its sub-issues by number, then the list in its body. Empty if it is no umbrella. */
export async function listItems(forge: Forge, issue: Issue, ledger: Ledger, config: Config): Promise<ListedItem[]> {
  const { tracker, syntax } = forge;
  const subIssues = (issue.subIssues?.total !== 0 && (await tracker?.listSubIssues?.(issue.number))) || [];
  const lines = parseUmbrellaItems(issue.body);
  if (subIssues.length + lines.length === 0) return [];
  const ownRepository = (await forge.readRepository()).name.toLowerCase();
  const items = new Map<string, ItemWithBody>();
  const add = (item: ItemWithBody): unknown => items.has(item.key) || items.set(item.key, item);
  for (const child of subIssues.sort((a, b) => a.number - b.number))
    add(fromIssue(forge, child, ownRepository, config));

  let lookups = 0;
  for (const { text, done } of lines) {
    const key = digestOf(text.toLowerCase()).slice(0, 12);
    const line = { key, title: cutEnd(text, MAX_TITLE), number: null, done, held: null, labels: [], body: '' };
    const reference = tracker && issueOfItem(text, syntax);
    const id = reference && keyOf(forge, reference, ownRepository);
    if (id && (items.has(id) || id === `#${issue.number}`)) continue;
    if (!reference || !id) add(line);
    else if (done) add({ ...line, key: id });
    else if (++lookups > MAX_LOOKUPS) add({ ...line, held: `is beyond the first ${MAX_LOOKUPS} links` });
    else {
      const found = await tracker.findIssue(reference, reference.repository);
      // In "Crash on start (#12)", #12 may be the pull request that caused the bug, and not the item itself.
      if (found && (found.kind === 'issue' || reference.alone)) add(fromIssue(forge, found, ownRepository, config));
      else if (found?.open) add({ ...line, held: `has ${forge.wording.pullRequest} ${id}` });
      else add({ ...line, held: reference.alone ? 'cannot be found' : null });
    }
  }
  await holdItemsWithPulls(forge, items, ledger);
  await holdIndependentItems(forge, items, config);
  return [...items.values()].map(({ body: _body, ...item }) => item);
}

/** The key of an item that is an issue. Keys are stored in the ledger, always in lower case. */
function keyOf({ syntax }: Forge, reference: IssueReference, ownRepository: string): string {
  return formatReference(syntax, reference, ownRepository).toLowerCase();
}

function fromIssue(forge: Forge, issue: FoundIssue, ownRepository: string, config: Config): ItemWithBody {
  const key = keyOf(forge, issue, ownRepository);
  const { labels, body } = issue;
  const item = { key, labels, body, done: !issue.open };
  // Its title may be private, so use the reference. The forge shows the title to those who may see it.
  const byReference = (held: string): ItemWithBody => ({ ...item, title: key, number: null, held });
  if (issue.repository.toLowerCase() !== ownRepository) return byReference('is in another repository');
  if (issue.confidential) return byReference('is confidential');
  const asPull = issue.kind === 'pull' && `is a ${forge.wording.pullRequest}`;
  // An item's number is written with `#`, which may name another thread than this pull request.
  if (asPull && key !== `#${issue.number}`) return byReference(asPull);
  const waitingLabel = (['duplicate', 'blocked', 'needs-info'] as const).find((name) =>
    includesLabel(labels, config.labels[name]),
  );
  const held =
    asPull ||
    (issue.subIssues?.open && 'has sub-issues of its own') ||
    (waitingLabel && `is labelled "${config.labels[waitingLabel]}"`);
  return { ...item, title: cutEnd(issue.title, MAX_TITLE), number: issue.number, held: held || null };
}

/** Holds the items that have an open pull request, ours or anyone's, and marks those that ours completed as done. */
async function holdItemsWithPulls(
  forge: Forge,
  items: Map<string, ItemWithBody>,
  { taken = [], work }: Ledger,
): Promise<void> {
  const current = work.item &&
    work.pull && { key: work.item.key, pull: work.pull.number, partial: work.partial ?? false };
  for (const { key, pull, partial, merged } of current ? [...taken, { ...current, merged: false }] : taken) {
    const item = items.get(key);
    if (!item || item.done) continue;
    const state = merged ? 'merged' : (await forge.readPull(pull)).state;
    if (state === 'merged') item.done = !partial;
    if (state === 'open')
      item.held = forge.capabilities.hostsPulls ? `has ${pullMention(pull, forge)}` : 'has a branch';
  }
  if (![...items.values()].some(({ number, done, held }) => number && !done && !held)) return;
  for (const pull of await forge.listPulls()) {
    for (const number of [Number(readMarker(pull.body, 'pull')?.issue), ...(await findIssuesClosedBy(forge, pull))]) {
      const item = items.get(`#${number}`);
      if (item) item.held ??= `has ${pullMention(pull.number, forge)}`;
    }
  }
}

/**
 * Holds an item that is itself a list, or has its own work in progress, since our pull request must not close it.
 * Checking costs requests, so this stops at the first item that can be taken.
 */
async function holdIndependentItems(
  forge: Forge,
  items: Map<string, ItemWithBody>,
  { priorities }: Config,
): Promise<void> {
  for (const { key, number } of itemsByPriority([...items.values()], priorities).slice(0, MAX_ITEMS_CHECKED)) {
    const item = items.get(key) as ItemWithBody;
    if (parseUmbrellaItems(item.body).length > 0) item.held = 'lists items of its own';
    else if (number && isInProgress((await readIssueState(forge, issueThread(number))).ledger))
      item.held = 'is being worked on by itself';
    else return;
  }
}
