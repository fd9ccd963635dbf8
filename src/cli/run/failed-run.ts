// `fix-issue run URL` for a failed workflow run.

import type { RunAddress } from '../../core/failed-run/address.js';
import { Stop } from '../../core/stop.js';
import type { Thread } from '../../core/thread.js';
import { readFailedRun } from '../../features/failed-run/index.js';
import { readRepositoryConfig } from '../../state/issue-state.js';
import type { CliContext } from '../project/context.js';
import { openLocalProject, openProject, type Project, type WorkOpener } from '../project/index.js';
import { pathOnSite } from '../project/site.js';
import type { Terminal } from '../terminal/index.js';
import { chooseIssue } from './choose-issue.js';

interface Options {
  isLocal: boolean;
  /** A flag has given consent to open the issue. */
  agreed: boolean;
  base: string | undefined;
  signal: AbortSignal;
}

/** Finds the failure's issue, or asks whether to open one. Nothing is written until `openWork`. */
export async function resolveFailedRun(
  terminal: Terminal,
  context: CliContext,
  address: RunAddress,
  { isLocal, agreed, base, signal }: Options,
): Promise<Project & WorkOpener> {
  const site = context.sites.github;
  // Only the site's own URLs lead to it, so that a link cannot make us send a token elsewhere.
  if (pathOnSite(address.url, site) === undefined) {
    const remedy = 'For another GitHub host, set GITHUB_SERVER_URL and GITHUB_API_URL.';
    throw new Stop('usage', `${address.url.host} is not ${new URL(site.serverUrl).host}.`, remedy);
  }
  const project = await openProject(context, { site, path: address.repository }, { writes: !isLocal });
  const { forge } = project;
  const { name: repository, defaultBranch } = await forge.readRepository();
  const branch = base ?? (await readRepositoryConfig(forge)).base ?? defaultBranch;
  const { filed, description, record } = await readFailedRun(forge, address, branch);
  if (filed?.open === false && !isLocal)
    throw new Stop(
      'usage',
      `This failure has issue ${filed.number}, which is closed.`,
      'Reopen it to work on it again.',
    );

  if (!filed && !agreed) terminal.show(`# ${description}`);
  const candidates = { filed, same: [], near: [] };
  const choice = isLocal ? 'local' : await chooseIssue(terminal, { repository, site, candidates, agreed, signal });
  if (choice === 'local') {
    if (project.isCurrentClone) return openLocalProject(context, { description }, base);
    throw new Stop(
      'usage',
      `This clone has no remote for ${repository}.`,
      'For local work, run it in a clone of that.',
    );
  }

  async function openWork(): Promise<Thread> {
    const thread = await record(typeof choice === 'number' ? choice : undefined);
    terminal.show(
      `${choice === 'new' ? 'Filed as' : 'Working on'} ${site.serverUrl}/${repository}/issues/${thread.number}`,
    );
    return thread;
  }
  return { ...project, openWork };
}
