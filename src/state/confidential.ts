import { Stop } from '../core/stop.js';
import type { Issue } from '../forge/threads.js';

/**
 * Stops if the issue is confidential. Work on it would carry its text into a branch name, commits and a pull request,
 * which more people can read.
 */
export function refuseConfidential({ confidential, number }: Issue): void {
  if (!confidential) return;
  const cause = `Issue ${number} is confidential, and more people could read a change that was made from it.`;
  throw new Stop('usage', cause, 'For a local branch, give a description of the problem and add `--local`.');
}
