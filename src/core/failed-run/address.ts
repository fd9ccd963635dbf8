// Recognises the URL of a workflow run.

import { Stop } from '../stop.js';

export interface RunAddress {
  url: URL;
  /** As `owner/name`. */
  repository: string;
  run: number;
  attempt?: number | undefined;
  job?: number | undefined;
}

const RUN =
  /^\/([\w-][\w.-]*\/[\w-][\w.-]*)\/actions\/runs\/(\d{1,15})(?:\/attempts\/(\d{1,4}))?(?:\/jobs?\/(\d{1,15}))?(?:\/|$)/;
const GITLAB_PIPELINE = /\/-\/(?:pipelines|jobs)\/\d+(?:\/|$)/;

/** Undefined for any other text. It does not check the host. A GitLab pipeline's URL is refused. */
export function parseRunAddress(text: string): RunAddress | undefined {
  if (!/^https?:\/\/\S+$/.test(text) || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  if (GITLAB_PIPELINE.test(url.pathname)) {
    const remedy =
      'Describe the failure instead, or open an issue with the lines that `fix-issue inspect log FILE` prints.';
    throw new Stop('usage', 'Work can start from a run of GitHub Actions, but not from a GitLab pipeline.', remedy);
  }
  const [, repository, run, attempt, job] = RUN.exec(url.pathname) ?? [];
  const optional = (digits: string | undefined): number | undefined => (digits ? Number(digits) : undefined);
  return repository ? { url, repository, run: Number(run), attempt: optional(attempt), job: optional(job) } : undefined;
}
