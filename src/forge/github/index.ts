import { moment } from '../../core/clock.js';
import type { Credential } from '../../core/credential.js';
import { Stop } from '../../core/stop.js';
import { createForge } from '../adapter.js';
import type { Engine } from '../engine.js';
import type { Forge } from '../forge.js';
import { Api, type Connection } from './api.js';
import { githubAttachments } from './attachments.js';
import { createAsAuthor } from './author.js';
import { githubBatchReader } from './batch.js';
import { githubBatchedReads } from './batched-reads.js';
import { githubBulkReads } from './bulk-reads.js';
import { ResponseCache } from './cache.js';
import { githubCi } from './ci.js';
import { githubCode } from './code.js';
import { githubConventions, MAX_TEXT_LENGTH } from './conventions.js';
import { githubCopilot } from './copilot.js';
import { githubEngine, ownWorkflow, workflowPathIn } from './engine.js';
import { githubIssues } from './issues.js';
import { githubLabels } from './labels.js';
import { githubReviewRequests } from './notifications.js';
import { githubPulls } from './pulls.js';
import { githubRelations } from './relations.js';
import { githubReviewThreads } from './review-threads.js';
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

/** A repository on GitHub, and its Actions. */
export interface GitHub {
  forge: Forge;
  engine: Engine;
  /** The login of the token's user. Undefined for an App's or a workflow's token. */
  readViewer(): Promise<string | undefined>;
}

export function github(options: GitHubOptions): GitHub {
  refuseEnterpriseServer(options.serverUrl);
  let lastWait = Number.NEGATIVE_INFINITY;
  const api = new Api({ ...options, onRateLimitWait: () => (lastWait = moment()) });
  const asAuthor = createAsAuthor(api, options.pushToken);
  // Only a plain token is used for other repositories, since an App's tokens are limited to this one.
  const externalToken = options.upstreamToken ?? options.pushToken;
  const cache = new ResponseCache();
  const code = githubCode(api, cache);
  const issues = githubIssues(api, code, cache);
  const pulls = githubPulls(api, { asAuthor, compareUrl: code.compareUrl, isTrusted: issues.isTrusted, cache });
  const finder = githubTracker(
    api,
    typeof externalToken === 'string' ? new Api({ ...options, token: externalToken }) : api,
  );
  const workflowPath = workflowPathIn(options.workflowRef, options);
  const workflow = ownWorkflow(api, code, options.run, workflowPath);
  const forge = createForge({
    ...githubConventions(new URL(options.serverUrl).host),
    capabilities: { isShared: true, hostsPulls: true, closesIssues: true, maxTextLength: MAX_TEXT_LENGTH },
    ...code,
    ...issues,
    ...pulls,
    ...githubBatchedReads(githubBatchReader(api, cache, workflowPath), cache, { ...issues, ...pulls }),
    ...githubReviewRequests(api, asAuthor),
    labels: githubLabels(api, cache),
    reviewThreads: githubReviewThreads(api, issues.isTrusted),
    ci: githubCi(api, code, workflow),
    tracker: { ...finder, ...githubRelations(api) },
    bulkReads: githubBulkReads(api, code),
    attachments: githubAttachments(api, finder),
    signing: githubSigning(api, asAuthor),
    copilot: githubCopilot(api, cache, options.delegateToken),
    hasWaitedSince: (since) => lastWait >= since,
  });
  return { forge, engine: githubEngine(api, code, workflow), readViewer: () => api.readViewer() };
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
