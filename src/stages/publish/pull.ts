import type { Context } from '../../context/context.js';
import { COMMIT_TYPES, fillPattern } from '../../core/config/patterns.js';
import type { Work } from '../../core/ledger/ledger.js';
import type { Pull } from '../../forge/pulls.js';
import type { Comment } from '../../forge/threads.js';
import { type PullFacts, pullBody } from '../../render/pull.js';
import { bodiesWithEvidence } from '../../render/pull-evidence.js';
import { withLinks } from '../../render/umbrella.js';
import { editPullBody } from '../../state/pull-body.js';
import type { Survey } from '../../state/survey.js';
import { cutEnd } from '../../text/cut.js';
import { plainLine } from '../../text/escape.js';
import { readPullTemplate } from '../../workspace/project/guides.js';

/** Opens or updates the pull request. Also returns its comments, and the base's tip if that had to be fetched. */
export async function openOrUpdatePull(
  context: Context<'publish'>,
  { pull, pullComments, situation }: Survey,
  work: Work,
  facts: PullFacts,
): Promise<{ pull: Pull; comments: Comment[]; tip?: string | undefined }> {
  const { forge, route, workspace } = context;
  if (pull) return { pull: await updatePull(context, pull.number, facts), comments: pullComments };
  // A branch's name is saved before its first push, so a branch with no saved name has no pull request yet.
  const isNew = situation.ledger.work.branch === null;
  const ofBranch = isNew ? [] : await forge.listPulls(work.branch as string);
  const mayHaveTemplate = forge.paths.pullTemplates.length > 0;
  const defaultHead = mayHaveTemplate ? await workspace.repository.fetchBranch(route.defaultBranch) : undefined;
  const opened = await openDraft(context, work, facts, { ofBranch, defaultHead });
  const comments = isNew ? [] : await forge.listComments(opened);
  return { pull: opened, comments, tip: work.base === route.defaultBranch ? defaultHead : undefined };
}

async function openDraft(
  { forge, route, workspace }: Context<'publish'>,
  work: Work,
  facts: PullFacts,
  known: { ofBranch: Pull[]; defaultHead: string | undefined },
): Promise<Pull> {
  const { repository } = workspace;
  const branch = work.branch as string;
  let pull = known.ofBranch.find(({ state, head }) => state === 'open' || head === facts.change.head);
  if (!pull) {
    const written =
      (await forge.readPullTemplate?.()) ??
      (known.defaultHead && (await readPullTemplate(repository, known.defaultHead, forge.paths.pullTemplates)));
    const template = written && (forge.syntax.fillTemplateVariables?.(written, { branch, base: work.base }) ?? written);
    const values = {
      title: plainLine(work.plan?.title ?? route.issue.title),
      number: route.issue.number,
      type: COMMIT_TYPES[work.plan?.type ?? 'bug'],
    };
    const filled = fillPattern(route.config.patterns.title, values);
    // A team's pattern may hold closing keywords, with which a squash merge would close the umbrella.
    const title = cutEnd(work.item ? plainLine(filled) : filled, 250);
    pull = await forge.openPull({ branch, base: work.base, title, body: pullBody({ ...facts, template }) });
  }
  if (pull.state === 'open' && !pull.draft) await forge.setDraft(pull.number, true);
  return pull;
}

function updatePull({ forge }: Context<'publish'>, number: number, facts: PullFacts): Promise<Pull> {
  return editPullBody(forge, number, (body) =>
    bodiesWithEvidence(facts.links ? withLinks(body, facts.links) : body, facts),
  );
}
