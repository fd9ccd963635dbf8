import { LABEL_STYLES, type LabelKey, type LabelStyle, START_LABEL, sameLabel } from '../../core/ledger/labels.js';
import { Stop } from '../../core/stop.js';
import { GITHUB_WORDING, toText } from '../../core/wording.js';
import { codeList } from '../../features/doctor/line.js';
import { environmentOf } from '../../features/doctor/repository.js';
import { reviewerLabel } from '../../forge/engine.js';
import type { GitHubAccess } from '../project/github-access.js';
import type { Proposal } from './proposal.js';

const START_LOOK = { color: '5319e7', description: 'Asks fix-issue to take this issue to a pull request' };
const BY_COMMENT = 'a maintainer approves each plan by commenting `/fix-issue approve`';

/** What became of one thing on GitHub: it was made, it is fine as it is, or it is left to the user. */
export interface Outcome {
  state: 'made' | 'fine' | 'left';
  words: string;
}

export interface Terms {
  /** Undefined without a token or a remote. */
  access: GitHubAccess | undefined;
  reviewers: string[];
  agrees(question: string): Promise<boolean>;
}

/** A token that may not do one thing is no reason to leave the others undone. */
async function orLeft(left: Outcome, attempt: Promise<Outcome>): Promise<Outcome> {
  try {
    return await attempt;
  } catch (error) {
    if (!(error instanceof Stop) || error.reason === 'cancelled') throw error;
    return {
      state: 'left',
      words: `${error.message} ${error.reason === 'usage' ? `${toText(error.remedy, GITHUB_WORDING)} Or: ` : ''}${left.words}`,
    };
  }
}

export function makeLabels({ config }: Proposal, { access, agrees }: Terms): Promise<Outcome> {
  const left: Outcome = {
    state: 'left',
    words: `Create the label \`${START_LABEL}\`, if you want to start work with one. The others are made when first needed.`,
  };
  const own = Object.entries(LABEL_STYLES).map(([key, look]): [string, LabelStyle] => {
    const name = config.labels[key as LabelKey];
    return [name, { ...look, ...(sameLabel(name, key) && { mark: undefined }) }];
  });

  async function make({ forge, administration }: GitHubAccess): Promise<Outcome> {
    const lacking: [string, LabelStyle][] = [];
    for (const label of [[START_LABEL, START_LOOK] as [string, LabelStyle], ...own])
      if (!(await administration.hasLabel(label[0]))) lacking.push(label);
    if (lacking.length === 0) return { state: 'fine', words: 'The labels exist.' };
    const names = codeList(lacking.map(([name]) => name));
    if (!(await agrees(`Create the labels ${names}?`))) return left;
    for (const [name, look] of lacking) if (!(await forge.labels?.ensure(name, look))) return left;
    return { state: 'made', words: `Created the labels ${names}.` };
  }
  return access ? orLeft(left, make(access)) : Promise.resolve(left);
}

export async function makeGate({ config, caller }: Proposal, { access, reviewers, agrees }: Terms): Promise<Outcome> {
  const name = environmentOf(caller);
  const needsOne = config.approval === 'environment';
  if (config.approval === 'none') return { state: 'fine', words: 'The configuration turns the gate off.' };
  if (config.approval === 'comment' || caller.calls === null)
    return { state: 'fine', words: `As configured, ${BY_COMMENT}.` };
  const meanwhile = needsOne ? 'Until then no work starts.' : `Until then ${BY_COMMENT}.`;
  const left: Outcome = {
    state: 'left',
    words:
      `${needsOne ? 'G' : 'To approve plans with a click, g'}ive the environment \`${name}\` required reviewers under Settings, Environments, and leave ` +
      `"Prevent self-review" off. That takes an administrator, and a public repository or GitHub Enterprise. ${meanwhile}`,
  };

  async function make({ engine, administration, user }: GitHubAccess): Promise<Outcome> {
    const existing = await engine.readEnvironment(name);
    if (existing?.reviewers.length)
      return {
        state: 'fine',
        words: `Plans wait in the environment \`${name}\` for ${existing.reviewers.map(reviewerLabel).join(' or ')}.`,
      };
    const chosen = reviewers.length > 0 ? reviewers : user ? [user] : [];
    // To set reviewers is to replace all of an environment's rules, so one that exists is left alone.
    if (existing || chosen.length === 0 || !(await administration.isAdmin())) return left;
    const who = chosen.join(' or ');
    if (!(await agrees(`Create the environment \`${name}\`, where plans wait for ${who} to approve?`))) return left;
    if (await administration.createEnvironment(name, chosen))
      return {
        state: 'made',
        words: `Created the environment \`${name}\`. Plans wait there for ${who}, whoever started the work.`,
      };
    const cause = "This repository's plan has no required reviewers";
    return needsOne
      ? { state: 'left', words: `${cause}. Set \`approval: comment\`, so that ${BY_COMMENT}.` }
      : { state: 'fine', words: `${cause}, so ${BY_COMMENT}. Nothing is implemented before that.` };
  }
  return access && !name.includes('${{') ? orLeft(left, make(access)) : left;
}
