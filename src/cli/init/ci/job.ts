// A CI job, in terms that are the same for every CI service. The files in this folder read a service's own format into
// these, and those in `../steps` choose from them.

/** Stands in a text for a value that only a real run has, such as a commit id. */
export const UNKNOWN = `\${{ unknown }}`;
export const SECRET = `\${{ secret }}`;
/** Stands in a text for the root of the checkout. */
export const CHECKOUT = '$GITHUB_WORKSPACE';

export const isKnown = (text: string): boolean => !text.includes('${{');

export type Variables = Record<string, string>;

export interface ScriptStep {
  run: string;
  name?: string | undefined;
  cwd?: string | undefined;
  /** The job's variables and the step's own. */
  env?: Variables;
  /** The variables with a secret that this step alone is given. */
  secrets?: string[];
  /** The job passes even if this step fails. */
  mayFail?: boolean;
  /** Set if it is a step of another job, which makes files that this job is given. */
  origin?: string;
}

export interface ActionStep {
  uses: string;
  with: Variables;
  /** The release that a pinned commit belongs to. */
  release?: string | undefined;
  env?: Variables;
  mayFail?: boolean;
}

export type CiStep = ScriptStep | ActionStep;

export interface CiService {
  image: string;
  env: Variables;
  ports: string[] | undefined;
  options: string;
  /** The names of its other settings, such as `volumes`. */
  otherKeys: string[];
}

/** One ordinary leg of a job, with only the steps that run for an ordinary pull request. */
export interface CiJob {
  /** The file that defines it. */
  file: string;
  /** Empty for a job that was made from conventions. */
  id: string;
  title?: string | undefined;
  /** The job that calls it, if it is in a reusable workflow. */
  caller?: string;
  /** Which part of the work it does, if the job's legs are different tasks or packages. */
  task?: string | undefined;
  steps: CiStep[];
  services?: Record<string, CiService>;
  /** The steps of the earlier jobs whose files it downloads. Their installs and builds run in place of the download. */
  preparation?: CiStep[] | undefined;
  /** Why it cannot be followed, in words that follow its name. */
  obstacle?: string | undefined;
  /** It runs on Windows or macOS only. */
  isForOtherSystem?: boolean;
  /** Its runner is an Ubuntu that GitHub has retired, so the packages that it installs may be gone. */
  isOutdated?: boolean;
  hasMatrix?: boolean;
  /** Even its most ordinary leg is for an unusual version, processor or tool, or it tests only a few files. */
  isUnusual?: boolean;
  /** The image that it runs in. */
  container?: string | undefined;
  /** It runs only when one of these globs matches a changed file. */
  paths?: string[] | undefined;
  hasSubmodules?: boolean;
  /** The variables with a secret that this job alone is given. */
  secrets?: string[];
}

export interface Ci {
  jobs: CiJob[];
  /** Jobs that start for other branches only. They count if no job above runs tests. */
  otherJobs?: CiJob[];
  /** A job that only prepares a machine for a coding agent. */
  agentSetup: CiJob | undefined;
  /** Jobs that are defined in another repository. */
  unreadable: string[];
}

export const nameOf = ({ caller, id, task }: CiJob): string =>
  `${caller ? `${caller} / ` : ''}${id}${task ? ` (${task})` : ''}`;

export function originOf({ file, id }: Pick<CiJob, 'file' | 'id'>): string {
  return id ? `${file.replace('.github/workflows/', '')}, job ${id}` : `the usual for ${file}`;
}
