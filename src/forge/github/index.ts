import type { Credential } from '../../core/credential.js';
import { Stop } from '../../core/stop.js';
import { GITHUB_WORDING } from '../../core/wording.js';
import type { Forge, Links } from '../forge.js';
import { Api, type Connection } from './api.js';
import { createAsAuthor } from './author.js';
import { githubBatchReader } from './batch.js';
import { ResponseCache } from './cache.js';
import { githubCi } from './ci.js';
import { githubCode } from './code.js';
import { githubCopilot } from './copilot.js';
import { githubIssues } from './issues.js';
import { githubLinks } from './links.js';
import { githubReviewRequests } from './notifications.js';
import { githubPulls } from './pulls.js';
import { githubRelations } from './relations.js';
import { githubRemoval } from './removal.js';
import { callerPathReader, githubRuns, workflowPathIn } from './runs.js';
import { githubSigning } from './signing.js';
import { githubTracker } from './tracker.js';

export interface GitHubOptions extends Connection {
  /** The workflow run that we are part of, if any. */
  run?: string;
  /** That run's workflow, as the runner names it: `owner/repo/path@ref`. */
  workflowRef?: string;
  /** Used for writes that should start CI. */
  pushToken?: Credential;
  /** Opens issues in other repositories. */
  upstreamToken?: string;
  /** A user's token, for assigning work to Copilot. */
  delegateToken?: string;
}

/** The forge for a repository on GitHub. */
export function github(options: GitHubOptions): Forge & { readViewer(): Promise<string | undefined> } {
  refuseEnterpriseServer(options.serverUrl);
  let rateLimitWaits = 0;
  const api = new Api({ ...options, onRateLimitWait: () => rateLimitWaits++ });
  const asAuthor = createAsAuthor(api, options.pushToken);
  // Only a plain token is used for other repositories, since an App's tokens are limited to this one.
  const externalToken = options.upstreamToken ?? options.pushToken;
  const repositoryUrl = `${options.serverUrl}/${options.owner}/${options.repo}`;
  const encodeRef = (name: string): string => name.split('/').map(encodeURIComponent).join('/');
  const links: Links = {
    runUrl: (run) => (/^\d+$/.test(run) ? `${repositoryUrl}/actions/runs/${run}` : null),
    compareUrl: (base, branch) => `${repositoryUrl}/compare/${encodeRef(base)}...${encodeRef(branch)}`,
  };
  const cache = new ResponseCache();
  const code = githubCode(api, cache);
  const issues = githubIssues(api, code, cache);
  const workflowPath = workflowPathIn(options.workflowRef, options);
  const workflow = callerPathReader(api, options.run, workflowPath);
  return {
    local: false,
    wording: GITHUB_WORDING,
    signing: githubSigning(api, asAuthor),
    copilot: githubCopilot(api, options.delegateToken),
    removal: githubRemoval(api),
    rateLimitWaits: () => rateLimitWaits,
    readViewer: () => api.readViewer(),
    ...links,
    ...code,
    ...issues,
    ...githubBatchReader(api, cache, workflowPath),
    ...githubTracker(api, typeof externalToken === 'string' ? new Api({ ...options, token: externalToken }) : api),
    ...githubRelations(api, cache),
    ...githubLinks(api),
    ...githubReviewRequests(api, asAuthor),
    ...githubPulls(api, { asAuthor, links, isTrusted: issues.isTrusted, cache }),
    ...githubRuns(api, code, workflow),
    ...githubCi(api, code, workflow),
  };
}

function refuseEnterpriseServer(serverUrl: string): void {
  const { hostname } = new URL(serverUrl);
  if (/^github\.com$|\.ghe\.com$|(^|\.)localhost$|^127\.0\.0\.1$/.test(hostname)) return;
  throw new Stop(
    'usage',
    `${hostname} looks like GitHub Enterprise Server, which lacks workflow and artifact features that fix-issue needs.`,
    'Use github.com or GitHub Enterprise Cloud. `fix-issue run "describe the problem"` works in any clone, and makes a local branch.',
  );
}
