import type { Pull, Review, Thread, ThreadComment } from './records.ts';
import { found, Refusal, refuseLongText, Violation } from './refusal.ts';
import type { State } from './state.ts';

export interface InlineComment {
  path: string;
  body: string;
  line?: number;
  start_line?: number;
  side?: 'LEFT' | 'RIGHT';
}

export interface NewReview {
  user: string;
  event?: 'APPROVE' | 'REQUEST_CHANGES' | 'COMMENT';
  body?: string;
  commit?: string;
  comments?: InlineComment[];
}

const states = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' } as const;

const unprocessable = (reason: string) => new Refusal(422, 'Unprocessable Entity', [reason]);

export function addReview(state: State, pull: Pull, input: NewReview): Review {
  const { user, event, body = '', commit = pull.headSha, comments = [] } = input;
  if (user === pull.user && event === 'APPROVE') throw unprocessable('Can not approve your own pull request');
  if (user === pull.user && event === 'REQUEST_CHANGES') {
    throw unprocessable('Can not request changes on your own pull request');
  }
  if (event && event !== 'APPROVE' && !body.trim()) throw unprocessable(`A ${event} review needs a body`);
  if (state.git.resolve(commit) !== commit || !state.git.isAncestor(commit, pull.headSha)) {
    throw unprocessable('The commitOID is not part of the pull request');
  }
  for (const text of [body, ...comments.map((comment) => comment.body)]) refuseLongText('Review', 'body', text);
  for (const comment of comments) refuseOutsideDiff(state, `refs/heads/${pull.base}...${commit}`, comment);

  const submittedAt = state.now();
  const verdict = event ? states[event] : 'PENDING';
  const review: Review = { id: state.nextId(), pull: pull.number, user, state: verdict, body, commit, submittedAt };
  state.reviews.push(review);
  for (const { path, line, start_line, side = 'RIGHT', body } of comments) {
    const id = state.nextId();
    const place = { path, line: line as number, startLine: start_line, side, commit };
    const first = { id, review: review.id, user, body, createdAt: submittedAt };
    state.threads.push({ id: `PRRT_${id}`, pull: pull.number, ...place, resolved: false, comments: [first] });
  }
  return review;
}

export function addReply(state: State, thread: Thread, user: string, body: string): ThreadComment {
  if (!body.trim()) throw unprocessable('Pull request review comment body can not be blank');
  refuseLongText('Review', 'body', body);
  const [review, now] = [state.nextId(), state.now()];
  // GitHub files each reply under an empty review of its own.
  const { pull, commit } = thread;
  state.reviews.push({ id: review, pull, user, state: 'COMMENTED', body: '', commit, submittedAt: now });
  const reply = { id: state.nextId(), review, user, body, createdAt: now };
  thread.comments.push(reply);
  return reply;
}

export function findThreadComment(state: State, id: number): ThreadComment {
  return found(state.threads.flatMap(({ comments }) => comments).find((comment) => comment.id === id));
}

/** Where a thread's line stands at the head, or null once that line has been changed. */
export function currentLine(state: State, pull: Pull, thread: Thread): number | null {
  if (thread.side === 'LEFT') return thread.line;
  let line = thread.line;
  for (const { LEFT, RIGHT } of hunks(state, ['-U0', thread.commit, pull.headSha], thread.path)) {
    if (covers(LEFT, thread.line)) return null;
    if (LEFT.start < thread.line) line += RIGHT.count - LEFT.count;
  }
  return line;
}

function refuseOutsideDiff(state: State, range: string, comment: InlineComment): void {
  const { path, line, start_line: start, side = 'RIGHT' } = comment;
  if (line === undefined) throw new Violation('an inline comment needs `line`; `position` is closing down');
  if (!comment.body.trim()) throw unprocessable('Pull request review comment body can not be blank');
  const shown = hunks(state, [range], path).map((hunk) => hunk[side]);
  if (shown.length === 0) throw unprocessable('Path could not be resolved');
  if (start !== undefined && start >= line) throw unprocessable('Start line must precede the end line');
  if (!shown.some((lines) => covers(lines, line) && covers(lines, start ?? line))) {
    throw unprocessable('Line could not be resolved');
  }
}

function covers({ start, count }: { start: number; count: number }, line: number): boolean {
  return line >= start && line < start + count;
}

function hunks(state: State, range: string[], path: string) {
  const diff = state.git.run(['--literal-pathspecs', 'diff', ...range, '--', path]);
  return [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)].map((match) => ({
    LEFT: { start: Number(match[1]), count: Number(match[2] ?? 1) },
    RIGHT: { start: Number(match[3]), count: Number(match[4] ?? 1) },
  }));
}
