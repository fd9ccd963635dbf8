// What people wrote in review threads, as the fixer gets it.

import { opensWithMarker } from '../core/ledger/markers.js';
import { shownPosts } from '../core/replies/rules.js';
import type { FindingThread } from '../core/replies/schema.js';
import type { FixOrder } from '../core/results/index.js';
import type { JudgedFinding } from '../core/review/findings.js';
import type { Forge } from '../forge/forge.js';
import { listReviewThreads } from '../forge/review-threads.js';
import { cutEnd } from '../text/cut.js';
import { visibleText } from '../text/issue.js';
import { findOwnComments } from './issue-state.js';

const MAX_REMARKS = 40;
/** Anybody can write these, so they must not crowd out the maintainers' or run up the fixer's bill. */
const MAX_OUTSIDERS_REMARKS = 5;
const MAX_REMARK_LENGTH = 4000;
const MAX_FINDING_LENGTH = 1500;

/** Gives each finding maintainers' replies to it, and the judge's answers. */
export function withThreads(findings: JudgedFinding[], threads: FindingThread[] = []): FixOrder['findings'] {
  return findings.map((finding) => {
    const posts = threads.filter((thread) => thread.finding === finding.id).flatMap(shownPosts);
    const thread = posts.filter(({ from }) => from !== 'outsider');
    return thread.length > 0 ? { ...finding, thread } : finding;
  });
}

/** Reads what people wrote in unresolved threads, except the replies that `findings` come with. */
export async function readOpenRemarks(
  forge: Forge,
  pull: number,
  findings: FixOrder['findings'],
): Promise<FixOrder['remarks']> {
  const given = new Set(findings.flatMap(({ thread = [] }) => thread.map(({ id }) => id)));
  const remarks: FixOrder['remarks'] = [];
  const outsiders: FixOrder['remarks'] = [];
  for (const { resolved, path, line, comments } of await listReviewThreads(forge, pull)) {
    if (resolved) continue;
    const [finding] = await findOwnComments(forge, comments.slice(0, 1), 'finding');
    const isListed = findings.some(({ id }) => id === finding?.fields.id);
    const repliesTo = finding && !isListed ? cutEnd(visibleText(finding.body), MAX_FINDING_LENGTH) : undefined;
    for (const { id, author, body } of comments) {
      if (author.bot || opensWithMarker(body) || given.has(id)) continue;
      const isMaintainer = await forge.canWrite(author.login);
      const by = `${author.login} (${isMaintainer ? 'maintainer' : 'no write access'})`;
      const where = line ? `${path}:${line}` : path;
      const remark = { by, where, body: cutEnd(visibleText(body), MAX_REMARK_LENGTH), repliesTo };
      remarks.push(remark);
      if (!isMaintainer) outsiders.push(remark);
    }
  }
  const leftOut = new Set(outsiders.slice(0, -MAX_OUTSIDERS_REMARKS));
  return remarks.filter((remark) => !leftOut.has(remark)).slice(-MAX_REMARKS);
}
