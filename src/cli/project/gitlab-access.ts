// Optional GitLab access for `doctor`, which does what it can without it.

import { Stop } from '../../core/stop.js';
import type { GitLabAccess } from '../../features/doctor/gitlab.js';
import type { Remote } from '../../workspace/git/repository.js';
import type { CliContext } from './context.js';
import { openProject } from './index.js';

/** Connects to the clone's project, or returns a stop that says why it cannot. A `gate` stop is no fault of the setup. */
export async function connectToGitLab(context: CliContext): Promise<(GitLabAccess & { remote: Remote }) | Stop> {
  const address = context.remote;
  if (!address) return new Stop('gate', 'This clone has no GitLab remote.', 'Add one and run this again.');
  const { serverUrl, token, obstacle, setToken } = address.site;
  if (obstacle) return new Stop('usage', obstacle.cause, obstacle.remedy);
  if (!token) return new Stop('gate', 'There is no GitLab token.', setToken);
  try {
    const { forge, remote } = await openProject(context, address, { writes: false });
    const { gitlabSettings } = await import('../../forge/gitlab/settings.js');
    const connection = { serverUrl, project: address.path, token, waiting: context.waiting };
    return { forge, remote, settings: gitlabSettings(connection) };
  } catch (error) {
    if (error instanceof Stop && error.reason !== 'cancelled') return error;
    throw error;
  }
}
