import { encodeLedger } from '../core/ledger/format.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { dollars } from '../core/ledger/spend.js';
import { MAX_BODY } from '../core/plan/plan-format.js';
import { inline } from '../text/escape.js';
import { checklist } from './checklist.js';
import { earlierCommitsLine } from './earlier-commits.js';
import { blocks, folded, link } from './markdown.js';
import { report, spentOfBudget } from './report.js';
import { type RenderContext, statusTextOf } from './status-text.js';
import { chosenItemLine } from './umbrella.js';

function costLine({ work, earlier, owner }: Ledger, { runUrl }: RenderContext): string {
  const before = earlier.reduce((sum, { spent }) => sum + spent, 0);
  const uncounted = owner && Object.keys(work.account.reserved).length > 0 ? ', before this step' : '';
  return [
    `**Cost:** ${spentOfBudget(work.account)}${uncounted}`,
    before > 0 && `${inline(dollars(before))} for earlier work here`,
    runUrl && link('latest run', runUrl),
  ]
    .filter(Boolean)
    .join(' · ');
}

/**
 * Renders the status comment: the encoded ledger for `route`, a summary that fits a phone's screen, and the folded
 * report. `stored` is the ledger without the parts that went into further comments.
 */
export function statusComment(ledger: Ledger, goal: string, context: RenderContext, stored = ledger): string {
  const { headline, why, next } = statusTextOf(ledger, context);
  const withReport = (fullReport: string | false): string =>
    `${encodeLedger(stored)}\n${blocks(
      `### fix-issue: ${headline}`,
      why,
      `**Next:** ${next}`,
      ledger.work.item && chosenItemLine(ledger.work.item),
      !ledger.work.pull && earlierCommitsLine(ledger.work),
      checklist(ledger, context),
      costLine(ledger, context),
      fullReport,
    )}`;
  const whole = withReport(!ledger.owner && folded('Report', report(ledger, goal, context)));
  return whole.length <= MAX_BODY ? whole : withReport(false);
}
