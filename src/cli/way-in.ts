import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ModelAccess, requireCredentials } from '../agent/access.js';
import { CONFIG_PATHS } from '../core/config/config.js';
import { parseConfig } from '../core/config/config-file.js';
import type { PlanFile } from '../core/plan/plan-file.js';
import { Stop } from '../core/stop.js';
import { hasLocalWork, localWorkNumbers } from '../forge/local-records.js';
import { requestDigest } from '../render/request.js';
import { findCandidates, recordWords } from '../stages/route/from-text/find.js';
import { decodeText } from '../text/decode.js';
import { redact } from '../text/redact.js';
import { chooseFiling } from './filing.js';
import { interview } from './interview.js';
import {
  type Entrance,
  githubPlace,
  localPlace,
  type Place,
  requireClone,
  stateOf,
  type WhereAsked,
  type Whereabouts,
  whereabouts,
} from './place.js';
import { subjectOf } from './subject.js';
import { FORMS } from './target.js';
import type { Terminal } from './terminal.js';

export interface WayAsked extends WhereAsked {
  argument: string | undefined;
  planPath?: string;
  /** Where words are to go, if a flag says so. */
  side?: 'local' | 'github';
  approve: boolean;
  base: string | undefined;
  models: ModelAccess;
}

export interface WayIn extends Place, Entrance {
  planFile: PlanFile | undefined;
}

/** Before the work has a lifetime, Ctrl-C simply ends the process. */
const UNTIL_KILLED = new AbortController().signal;

/** From whatever the user gave, to the place and the issue at which the work happens. */
export async function findWayIn(terminal: Terminal, asked: WayAsked): Promise<WayIn> {
  const where = await whereabouts(asked);
  const { target, planFile } = subjectOf({ ...asked, serverUrl: where.serverUrl });
  if (target && 'number' in target) {
    const { number, repository } = target;
    if (asked.side === 'local' && repository) {
      const cause = '`--local` is for words or the number of local work, and that is an issue on GitHub.';
      throw new Stop('usage', cause, 'Leave out one or the other.');
    }
    if (asked.side === 'local') return { ...(await localPlace(where, { number }, asked.base)), planFile };
    if (!repository && !(where.remotes[0] && where.token)) await refuseIfLocalWork(where, number);
    const place = await githubPlace(where, target.repository ?? where.remotes[0], `issue ${target.number}`);
    await place.forge.issue(target.number);
    return { ...place, planFile, enter: async () => target.number };
  }
  const words = target?.words ?? (await reported(terminal, where, asked));
  const onGitHub = await wordsOnGitHub(terminal, where, { ...asked, words, isPlan: planFile !== undefined });
  if (onGitHub) return { ...onGitHub, planFile };
  return { ...(await localPlace(where, { words }, asked.base)), planFile };
}

/** Where GitHub is out of reach, a number that local work has was probably meant for that. */
async function refuseIfLocalWork({ clone, remotes }: Whereabouts, number: number): Promise<void> {
  if (!clone || !localWorkNumbers(join(await stateOf(clone), 'work')).includes(number)) return;
  const cause = `A number alone is an issue on GitHub, and there is no ${remotes[0] ? 'token in GH_TOKEN' : 'GitHub remote'} here.`;
  throw new Stop('usage', cause, `For this clone's local work ${number}, run \`fix-issue run ${number} --local\`.`);
}

/** The answers are kept in a file, since carrying on takes the same words. */
async function reported(terminal: Terminal, where: Whereabouts, { models }: WayAsked): Promise<string> {
  if (!terminal.interactive) throw new Stop('usage', 'There is nothing to work on, and no terminal to ask at.', FORMS);
  const folder = join(await stateOf(requireClone(where)), 'reports');
  // Only to spare the person an interview that could lead nowhere, so the checkout's configuration will do.
  const at = (path: string): string => join(requireClone(where).folder, path);
  const path = CONFIG_PATHS.find((each) => existsSync(at(each)));
  requireCredentials(models, parseConfig(path ? decodeText(readFileSync(at(path))) : '', path ?? CONFIG_PATHS[0]));
  const words = redact(await interview(terminal, UNTIL_KILLED));
  const file = join(folder, `${requestDigest(words)}.txt`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, words);
  terminal.progress.note(`To carry on later: fix-issue run "$(cat '${file.replaceAll("'", "'\\''")}')"`);
  return words;
}

/** Undefined when the words stay local. Work that began locally goes on there. */
async function wordsOnGitHub(
  terminal: Terminal,
  where: Whereabouts,
  { words, side, approve, isPlan }: WayAsked & { words: string; isPlan: boolean },
): Promise<Omit<WayIn, 'planFile'> | undefined> {
  const state = await stateOf(requireClone(where));
  const [remote] = where.remotes;
  if (side === 'local' || (!side && (!remote || !where.token || hasLocalWork(join(state, 'work'), words))))
    return undefined;
  const place = await githubPlace(where, remote, 'an issue');
  const { forge } = place;
  const repository = (await forge.repository()).name;
  const candidates = await findCandidates(forge, words);
  const agreed = approve || side === 'github';
  const filing = await chooseFiling(terminal, { repository, candidates, agreed, signal: UNTIL_KILLED });
  if (filing === 'local') return undefined;

  async function enter(): Promise<number> {
    const known = typeof filing === 'number' ? filing : undefined;
    // A plan file's words will stand in the plan's own comment.
    const number = isPlan && known ? known : await recordWords(forge, words, { number: known, candidates });
    const address = `${where.serverUrl}/${repository}/issues/${number}`;
    terminal.show(known ? `Working on ${address}` : `Filed as ${address}`);
    return number;
  }
  return { ...place, enter };
}
