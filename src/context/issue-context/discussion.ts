import { parseCommand } from '../../core/ledger/command.js';
import { isOurKind, readMarker } from '../../core/ledger/markers.js';
import type { Comment } from '../../forge/forge.js';
import { cutMiddle } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';

const MAX_COMMENTS = 100;
const MAX_COMMENT = 12_000;
const MAX_SHOWN = 100_000;
/** Bounds the parsing, for a comment must be read whole to tell what is hidden in it. */
const MAX_READ = 600_000;

export interface Remark {
  comment: Comment;
  /** All that a reader sees of it. */
  visible: string;
}

export interface Discussion {
  /** Oldest first. */
  remarks: Remark[];
  /** For the model, with each gap named. */
  text: string;
}

/** Our own comments say nothing new, except the one that holds the words of a request. */
function isRemark({ body }: Comment): boolean {
  return body.trim() !== '' && (!isOurKind(body) || readMarker(body, 'request') !== undefined) && !parseCommand(body);
}

/** What people said. When that is too much, the newest and the oldest comments are taken in turn. */
export function discussionOf(comments: Comment[]): Discussion {
  const all = comments.filter(isRemark);
  const kept = new Map<number, Remark>();
  let [read, shown] = [0, 0];
  for (let turn = 0; turn < Math.min(all.length, MAX_COMMENTS); turn++) {
    const index = turn % 2 ? (turn - 1) / 2 : all.length - 1 - turn / 2;
    const comment = all[index] as Comment;
    if (read + comment.body.length > MAX_READ) continue;
    read += comment.body.length;
    const visible = visibleText(comment.body).trimEnd();
    shown += Math.min(visible.length, MAX_COMMENT);
    if (shown > MAX_SHOWN) break;
    kept.set(index, { comment, visible });
  }

  const inOrder = [...kept].sort(([a], [b]) => a - b);
  const gap = (count: number): string => (count > 0 ? `[${count} of the ${all.length} comments left out here]` : '');
  const parts = inOrder.flatMap(([index, { comment, visible }], position) => [
    gap(index - (inOrder[position - 1]?.[0] ?? -1) - 1),
    visible && `${comment.author.login} wrote:\n${cutMiddle(visible, MAX_COMMENT)}`,
  ]);
  parts.push(gap(all.length - 1 - (inOrder.at(-1)?.[0] ?? -1)));
  return { remarks: inOrder.map(([, remark]) => remark), text: parts.filter(Boolean).join('\n\n') };
}
