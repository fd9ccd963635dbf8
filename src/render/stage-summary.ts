/** Job summaries, for the stages that post no comment which could serve as one. */

import { describeRate } from '../core/checks/proof.js';
import type { Reproduction } from '../core/diagnose/reproduction.js';
import type { StageName } from '../core/ledger/sequence.js';
import { dollars, totalCost } from '../core/ledger/spend.js';
import type { Result, Value } from '../core/results/index.js';
import { codeSpan, inline, prose } from '../text/escape.js';
import { blocks, bullets, counted, link, shortSha } from './markdown.js';

const MAX_FILES = 50;

export function routeSummary({ route, note }: Value<'route'>): string {
  if (!route) return blocks('## No pass', inline(note));
  const jobs = route.jobs.map((job) => codeSpan(job)).join(' → ');
  return blocks(`## The ${route.pass} pass for #${route.issue.number}`, inline(route.issue.title), `Jobs: ${jobs}`);
}

export function classifySummary({ type, title, evidence }: Value<'classify'>): string {
  return blocks(`## Type: ${type}`, bullets([`**Title:** ${inline(title)}`, `**Evidence:** ${inline(evidence)}`]));
}

export function approveSummary({ approved, by, words }: Omit<Value<'approve'>, 'order'>): string {
  return blocks(`## ${approved ? 'Approved' : 'Rejected'} by ${inline(by)}`, prose(words));
}

export function implementSummary({ head, bundle, files, submission, reproduction }: Value<'implement'>): string {
  if (reproduction) {
    const found = {
      loop: 'A loop shows the bug. `validate` measures it again on a fresh checkout.',
      'no-loop': 'No loop showed the bug.',
      skipped: 'The issue is no bug, so it goes straight to a plan.',
    };
    return blocks('## Diagnosis', found[reproduction.outcome]);
  }
  const listed = files.slice(0, MAX_FILES).map(({ path, added, removed }) => `${codeSpan(path)} +${added} −${removed}`);
  return blocks(
    bundle ? `## ${submission ? 'Change' : 'Unfinished change'} at ${shortSha(head)}` : '## No new commit',
    submission && prose(submission.summary),
    bullets([...listed, files.length > MAX_FILES && `and ${counted(files.length - MAX_FILES, 'more file')}`]),
    bundle && 'This job pushes nothing.',
  );
}

export function reproductionSummary(reproduction: Reproduction): string {
  if (reproduction.outcome !== 'loop') return blocks('## Reproduction', 'There is no loop that shows the bug.');
  const { run, rate } = reproduction.loop;
  return blocks('## Reproduction', `On a fresh checkout, ${codeSpan(run)} was ${describeRate(rate)}.`);
}

export function publishSummary({ number, url, branch, reviewOrder }: Value<'publish'>): string {
  if (!branch || !reviewOrder)
    return blocks('## Delegated', 'Nothing was pushed. The status comment says who has the work.');
  return blocks(
    '## Published',
    `${codeSpan(branch)} is at ${shortSha(reviewOrder.head)}, in ${link(`pull request ${number}`, url)}.`,
  );
}

/** A stage's cost and a link to its transcript. Empty for a stage that called no model. */
export function stageFooter({ charges, transcript }: Result<StageName>): string {
  const models = [...new Set(charges.flatMap(({ model }) => model ?? []))].map(inline).join(', ');
  return [
    charges.length > 0 && `**This stage cost** ${inline(dollars(totalCost(charges)))}${models && ` (${models})`}`,
    transcript && link('transcript', transcript),
  ]
    .filter(Boolean)
    .join(' · ');
}
