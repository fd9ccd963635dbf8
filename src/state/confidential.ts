import { Stop } from '../core/stop.js';
import type { Issue } from '../forge/threads.js';

/**
 * Stops if the issue is confidential. Work on it would carry its text into a branch name, commits and a pull request,
 * which more people can read.
 */
export function refuseConfidential({ confidential, number }: Issue): void {
  if (!confidential) return;
  const cause = `Issue ${number} is confidential, and more people could read what fix-issue makes of it.`;
  const remedy = 'For a local branch, with nothing posted or pushed, run `fix-issue run URL --local` with its URL.';
  throw new Stop('usage', cause, remedy);
}
