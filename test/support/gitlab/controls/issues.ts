// What people do to issues, and to merge requests where it is the same.
import * as issuables from '../model/issuables.ts';
import * as notes from '../model/notes.ts';
import type { Issue, Label, Note } from '../model/records.ts';
import type { Project } from '../model/state.ts';
import { addUpload } from '../model/uploads.ts';
import { type By, DEFAULT_USER, findIssue, findItem, findNote, type Target } from './targets.ts';

interface NewIssue extends By, issuables.Text {
  labels?: string[];
  confidential?: boolean;
}

export function issueControls(project: Project) {
  const itemOf = (target: Target) => findItem(project, target);

  const changeLabels =
    (change: (labels: string[], name: string) => string[]) =>
    (on: Target, name: string, { user = DEFAULT_USER }: By = {}) =>
      issuables.setLabels(itemOf(on), user, change(itemOf(on).labels, name));

  const changeState =
    (event: 'close' | 'reopen') =>
    (on: Target, { user = DEFAULT_USER }: By = {}) =>
      issuables.changeState(itemOf(on), user, event);

  return {
    issue: (iid: number) => findIssue(project, iid),

    openIssue({ user = DEFAULT_USER, title = 'An issue', labels = [], ...fields }: NewIssue = {}): Issue {
      const issue = issuables.openIssue(project, user, { title, ...fields });
      issuables.setLabels(issue, user, [...issue.labels, ...labels]);
      return issue;
    },

    edit: (on: Target, text: issuables.Text, { user = DEFAULT_USER }: By = {}) =>
      issuables.editText(itemOf(on), user, text),
    label: changeLabels((labels, name) => [...labels, name]),
    unlabel: changeLabels((labels, name) => labels.filter((other) => other !== name)),
    /** Not `close`, which stops the test double. */
    closeItem: changeState('close'),
    reopen: changeState('reopen'),

    addLabel: (name: string, fields: Partial<Label> = {}) => issuables.createLabel(project, name, fields),

    link: (on: Target, type: issuables.LinkType, other: Target, { user = DEFAULT_USER }: By = {}) =>
      issuables.linkIssues(itemOf(on) as Issue, itemOf(other) as Issue, user, type),

    /** Oldest first, without the system notes. */
    commentsOn: (on: Target) => itemOf(on).notes.filter(({ system }) => !system),

    /** Returns the note, or nothing if it was only commands. As in the browser, `/merge` is given the head. */
    comment(
      on: Target,
      body: string,
      { user = DEFAULT_USER, ...how }: By & { internal?: boolean; thread?: boolean } = {},
    ) {
      const item = itemOf(on);
      return notes.addNote(item, { user, body, ...how, headSha: 'head' in item ? item.head : undefined }).note as Note;
    },

    /** `to` is the id of a note or of a discussion. */
    reply(to: number | string, body: string, { user = DEFAULT_USER }: By = {}) {
      const { item, note } = findNote(project, to);
      return notes.addNote(item, { user, body, replyTo: findNote(project, note.discussion).note }).note as Note;
    },

    /** By default as the note's author. */
    editNote(id: number, body: string, { user }: By = {}) {
      const { item, note } = findNote(project, id);
      notes.editNote(item, note, user ?? note.author, body);
    },

    deleteNote(id: number) {
      const { item, note } = findNote(project, id);
      notes.deleteNote(item, note);
    },

    /** Nobody can read a `hidden` one, such as a mention in a private project. It leaves a gap in its page. */
    systemNote: (on: Target, body: string, { user = DEFAULT_USER, hidden = false } = {}) =>
      notes.addSystemNote(itemOf(on), user, body, hidden ? { source: 'unreadable' } : {}),

    /** `thread` is the id of a discussion or of one of its notes. */
    resolveThread(thread: number | string, { user = DEFAULT_USER, resolved = true } = {}) {
      const { item, note } = findNote(project, thread);
      notes.setResolved(
        item,
        item.notes.filter(({ discussion }) => discussion === note.discussion),
        user,
        resolved,
      );
    },

    react(id: number, name: string, { user = DEFAULT_USER }: By = {}) {
      const { item, note } = findNote(project, id);
      return notes.addAward(item, note, user, name);
    },

    /** Returns what the API would: put its `markdown` into a text. */
    upload: (name: string, content: Buffer | string) => addUpload(project, name, content),
  };
}
