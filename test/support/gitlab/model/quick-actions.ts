// Runs quick actions, with the rights of whoever saved the text.
import { findMentions, findReferences, type QuickAction } from '../text/index.ts';
import { canAdminister, canChangeBranch, canRead, canUpdate, hasRole } from './access.ts';
import * as issuables from './issuables.ts';
import { approve, retarget, setReviewerState, setReviewers, unapprove } from './merge-requests.ts';
import { findObstacle, merge } from './merging.ts';
import { addAward, addSystemNote } from './notes.ts';
import type { Issuable, Issue, MergeRequest } from './records.ts';
import { referenceTo, resolveReference } from './references.ts';

export interface Outcome {
  /** As in the API's `commands_changes`, which leaves some commands out, such as `/approve`. */
  changes: Record<string, unknown>;
  summary: string[];
}

interface Use<Item> {
  item: Item;
  user: string;
  argument: string;
  headSha?: string;
}

/** Returns its changes, or undefined if it does not apply. */
type Action<Item = Issuable> = (use: Use<Item>) => Outcome['changes'] | undefined;

/**
 * Every command is recorded as an effect, even one that did not apply or that the test double has no state for: with
 * another token or in another project it would have acted.
 */
export function runQuickActions(item: Issuable, user: string, commands: QuickAction[], headSha?: string): Outcome {
  const outcome: Outcome = { changes: {}, summary: [] };
  const actions = { ...COMMON, ...(item.kind === 'issue' ? ON_ISSUES : ON_MERGE_REQUESTS) } as Record<string, Action>;
  for (const { name, argument } of commands) {
    const what = `/${name} ${argument}`.trim();
    item.project.site.effects.push({ kind: 'quick action', user, on: referenceTo(item), what });
    const changes = actions[ALIASES[name] ?? name]?.({ item, user, argument, headSha });
    Object.assign(outcome.changes, changes);
    if (changes) outcome.summary.push(`Applied ${what}.`);
  }
  return outcome;
}

const ALIASES: Record<string, string> = {
  labels: 'label',
  remove_label: 'unlabel',
  award: 'react',
  reviewer: 'assign_reviewer',
  request_review: 'assign_reviewer',
};

function when<Item>(applies: (use: Use<Item>) => unknown, act: (use: Use<Item>) => Outcome['changes']): Action<Item> {
  return (use) => (applies(use) ? act(use) : undefined);
}

const mayUpdate = ({ item, user }: Use<Issuable>) => canUpdate(item, user);
const mayAdminister = ({ item, user }: Use<Issuable>) => canAdminister(item, user);

/** Unlike the API's parameters, a command takes only labels that exist. */
function labelsIn({ item, argument }: Use<Issuable>) {
  const names = [...argument.matchAll(/~?(?:"([^"]+)"|([^\s,]+))/g)].map(([, quoted, bare]) => quoted ?? bare);
  const labels = item.project.labels.filter(({ name }) => names.includes(name));
  return { names: labels.map(({ name }) => name), ids: labels.map(({ id }) => id) };
}

const peopleIn = ({ user, argument }: Use<Issuable>) => (argument === 'me' ? [user] : findMentions(argument));
const idsOf = ({ project }: Issuable, names: string[]) => names.map((name) => project.site.users.get(name)?.id);

function issuesIn({ item, user, argument }: Use<Issue>): Issue[] {
  return findReferences(argument)
    .map((reference) => resolveReference(item.project, reference))
    .filter((other): other is Issue => other?.kind === 'issue' && other !== item && canRead(other, user));
}

const changeState = (event: 'close' | 'reopen', from: string): Action =>
  when(
    (use) => mayUpdate(use) && use.item.state === from,
    ({ item, user }) => {
      issuables.changeState(item, user, event);
      return { state_event: event };
    },
  );

const changeLabels = (key: string, change: (current: string[], named: string[], all: boolean) => string[]): Action =>
  when(mayAdminister, (use) => {
    const { names, ids } = labelsIn(use);
    issuables.setLabels(use.item, use.user, change(use.item.labels, names, use.argument === ''));
    return { [key]: ids };
  });

const changeAssignees = (change: (current: string[], named: string[]) => string[]): Action =>
  when(mayAdminister, (use) => {
    issuables.setAssignees(use.item, use.user, change(use.item.assignees, peopleIn(use)));
    return { assignee_ids: idsOf(use.item, use.item.assignees) };
  });

const setLock = (locked: boolean): Action =>
  when(mayAdminister, ({ item }) => {
    item.locked = locked;
    return { discussion_locked: locked };
  });

const COMMON: Record<string, Action> = {
  close: changeState('close', 'opened'),
  reopen: changeState('reopen', 'closed'),
  label: changeLabels('add_label_ids', (current, named) => [...current, ...named]),
  relabel: changeLabels('label_ids', (_, named) => named),
  unlabel: changeLabels('remove_label_ids', (current, named, all) =>
    current.filter((name) => !all && !named.includes(name)),
  ),
  assign: changeAssignees((current, named) => [...named, ...current]),
  reassign: changeAssignees((_, named) => named),
  unassign: changeAssignees((current, named) => current.filter((name) => named.length > 0 && !named.includes(name))),
  lock: setLock(true),
  unlock: setLock(false),
  title: when(
    (use) => mayUpdate(use) && use.argument,
    ({ item, user, argument }) => {
      issuables.editText(item, user, { title: argument });
      return { title: argument };
    },
  ),
  react: ({ item, user, argument }) => {
    try {
      return { emoji_award: addAward(item, item, user, argument.replaceAll(':', '')).name };
    } catch {
      return undefined;
    }
  },
};

const link = (type: issuables.LinkType): Action<Issue> =>
  when(
    ({ item: { project }, user }) =>
      hasRole(project, user, 'guest') && (type === 'relates_to' || project.settings.tier === 'premium'),
    (use) => {
      for (const other of issuesIn(use)) issuables.linkIssues(use.item, other, use.user, type);
      return {};
    },
  );

const ON_ISSUES: Record<string, Action<Issue>> = {
  relate: link('relates_to'),
  blocks: link('blocks'),
  blocked_by: link('is_blocked_by'),
  confidential: when<Issue>(mayAdminister, ({ item }) => {
    item.confidential = true;
    return { confidential: true };
  }),
  duplicate: (use) => {
    const [original] = issuesIn(use);
    const { item, user } = use;
    if (!original || !mayAdminister(use)) return undefined;
    addSystemNote(item, user, `marked this issue as a duplicate of ${referenceTo(original, item.project)}`);
    issuables.changeState(item, user, 'close');
    issuables.linkIssues(item, original, user, 'relates_to');
    item.duplicateOf = original;
    return { canonical_issue_id: original.id };
  },
};

const setDraft = (draft: boolean): Action<MergeRequest> =>
  when<MergeRequest>(mayUpdate, ({ item, user }) => {
    issuables.editText(item, user, { title: `${draft ? 'Draft: ' : ''}${issuables.withoutDraftPrefix(item.title)}` });
    return { wip_event: draft ? 'draft' : 'ready' };
  });

const ON_MERGE_REQUESTS: Record<string, Action<MergeRequest>> = {
  draft: setDraft(true),
  ready: setDraft(false),
  approve: ({ item, user }) => (approve(item, user) ? {} : undefined),
  unapprove: ({ item, user }) => (unapprove(item, user) ? {} : undefined),
  request_changes: when(
    ({ item, user }) => item.reviewers.some((reviewer) => reviewer.user === user),
    ({ item, user }) => {
      setReviewerState(item, user, 'requested_changes');
      return {};
    },
  ),
  assign_reviewer: when<MergeRequest>(mayAdminister, (use) => {
    const names = () => use.item.reviewers.map(({ user }) => user);
    setReviewers(use.item, use.user, [...peopleIn(use), ...names()]);
    return { reviewer_ids: idsOf(use.item, names()) };
  }),
  target_branch: when(
    (use) => mayUpdate(use) && use.item.project.git.branch(use.argument),
    ({ item, user, argument }) => {
      retarget(item, user, argument);
      return { target_branch: argument };
    },
  ),
  merge: when(
    ({ item, user, headSha }) =>
      headSha === item.head && canChangeBranch(item.project, user, item.targetBranch, 'merge') && !findObstacle(item),
    ({ item, user }) => {
      merge(item, user);
      return { merge: item.head };
    },
  ),
};
