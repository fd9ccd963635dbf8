import { parseCommand } from '../../core/ledger/command.js';
import { opensWithMarker, readMarker } from '../../core/ledger/markers.js';
import type { Comment } from '../../forge/threads.js';
import { cutMiddle } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';

const MAX_COMMENTS = 100;
const MAX_COMMENT = 12_000;
const MAX_SHOWN = 100_000;
/** Limits the parsing, since a comment must be read whole to find the text that is hidden in it. */
const MAX_READ = 600_000;

export interface VisibleComment {
  comment: Comment;
  /** The comment's text without its hidden parts. */
  visible: string;
}

export interface Discussion {
  /** Oldest first. */
  comments: VisibleComment[];
  /** The text for the model, with a note wherever comments were left out. */
  text: string;
}

/** Leaves out commands and our own comments, except the one that holds a request's description. */
function isDiscussion({ body }: Comment): boolean {
  return (
    body.trim() !== '' && (!opensWithMarker(body) || readMarker(body, 'request') !== undefined) && !parseCommand(body)
  );
}

/** Selects the comments for a model. If there are too many, it takes the newest and the oldest alternately. */
export function discussionOf(comments: Comment[]): Discussion {
  const all = comments.filter(isDiscussion);
  const kept = new Map<number, VisibleComment>();
  let [charsRead, charsShown] = [0, 0];
  for (let turn = 0; turn < Math.min(all.length, MAX_COMMENTS); turn++) {
    const index = turn % 2 ? (turn - 1) / 2 : all.length - 1 - turn / 2;
    const comment = all[index] as Comment;
    if (charsRead + comment.body.length > MAX_READ) continue;
    charsRead += comment.body.length;
    const visible = visibleText(comment.body).trimEnd();
    charsShown += Math.min(visible.length, MAX_COMMENT);
    if (charsShown > MAX_SHOWN) break;
    kept.set(index, { comment, visible });
  }

  const inOrder = [...kept].sort(([a], [b]) => a - b);
  const gap = (count: number): string => (count > 0 ? `[${count} of the ${all.length} comments left out here]` : '');
  const parts = inOrder.flatMap(([index, { comment, visible }], position) => [
    gap(index - (inOrder[position - 1]?.[0] ?? -1) - 1),
    visible && `${comment.author.login} wrote:\n${cutMiddle(visible, MAX_COMMENT)}`,
  ]);
  parts.push(gap(all.length - 1 - (inOrder.at(-1)?.[0] ?? -1)));
  return { comments: inOrder.map(([, entry]) => entry), text: parts.filter(Boolean).join('\n\n') };
}
