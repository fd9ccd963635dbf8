// A GitLab job's variables: expands them, and leaves out those that only serve GitLab.

import { substitute } from '../../steps/variables.js';
import { CHECKOUT, UNKNOWN, type Variables } from '../job.js';

const REFERENCE = /\$\$|\$\{(\w+)\}|\$(\w+)/g;
/** What the runner, GitLab's templates and image builds read. */
const FOR_GITLAB =
  /^(GIT|FF|DOCKER|KUBERNETES|ARTIFACT|FASTZIP|TRANSFER|SAST|DS|CS|SECURE|SECRET_DETECTION|AUTO_DEVOPS|FDO|SONAR|GITLAB|DEBIAN|BUILDAH|STORAGE)_|_(ATTEMPTS|DISABLED|IMAGE|TAG)$|^(IMAGE|REGISTRY)(_|$)/;
/** GitLab caches only what is inside the checkout, so jobs move their tools' folders there. The sandbox has its own. */
const TOOL_FOLDER = /^(\w*_HOME|\w*CACHE\w*|GOPATH|BUNDLE_PATH|NUGET_PACKAGES\w*|\w*_STORE_(DIR|PATH))$/i;
const CACHE_FLAG =
  /\s*(-Dmaven\.repo\.local=|(?<=\b(?:npm|yarn|pnpm|pip3?) .*)--(cache|cache-folder|cache-dir|store-dir)[= ])[^\s"']+/g;
const CACHE_COMMAND =
  /^ *(export (GRADLE_USER_HOME|CARGO_HOME|GOPATH)=|(npm|pnpm|yarn) config set (store-dir|cache(-folder)?) ).*$/gm;
/** Names of values that are kept in the project's settings. */
const FROM_SETTINGS = /^(CI|GITLAB)_|TOKEN|PASS(WORD)?$|SECRET|KEY|_(USER(NAME)?|URL|HOST|ID)$/;
/** Programs read these by themselves, even where a script also names them. */
const READ_BY_TOOLS =
  /^([A-Z]+FLAGS|CC|CXX|PG[A-Z]+|(MAVEN|GRADLE|JAVA)_OPTS|NODE_OPTIONS|PYTEST_ADDOPTS)$|_ENV$|(^|_)(POSTGRES(QL)?|MYSQL|MARIADB|REDIS|MONGO|DATABASE|DB)(_|$)/;

/** Puts in the values as GitLab does. One that the files do not give is unknown. */
export function expand(text: string, variables: Variables, seen: string[] = []): string {
  return text.replace(REFERENCE, (whole, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    if (!name) return '$';
    if (whole === CHECKOUT) return whole;
    const value = Object.hasOwn(variables, name) && !seen.includes(name) ? variables[name] : undefined;
    return value === undefined ? UNKNOWN : expand(value, variables, [...seen, name]);
  });
}

export const withoutCaching = (script: string): string => script.replace(CACHE_COMMAND, '').replace(CACHE_FLAG, '');

export const namesUsedIn = (text: string): string[] =>
  [...text.matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name = '']) => name);

const isAssigned = (name: string, script: string): boolean => new RegExp(`\\b${name}=`).test(script);

export interface JobVariables {
  /** GitLab's own, then the file's, then the job's. */
  all: Variables;
  /** The names that the job itself sets. */
  own: string[];
  /** The names that the CI files use anywhere. */
  used: Set<string>;
}

/**
 * The variables for a job's commands. One that is set for all jobs and is spelt out somewhere in the CI files is
 * shorthand for those places, so a job gets it only if its own script names it.
 */
export function environmentOf({ all, own, used }: JobVariables, script: string): Variables {
  const named = namesUsedIn(script);
  const entries = Object.entries(all).flatMap(([name, written]) => {
    const value = withoutCaching(expand(written, all, [name])).trim();
    const isForGitLab = FOR_GITLAB.test(name) || (TOOL_FOLDER.test(name) && !/^[/~]/.test(value));
    const isShorthand = used.has(name) && !own.includes(name) && !READ_BY_TOOLS.test(name);
    return named.includes(name) || !(isForGitLab || isShorthand) ? [[name, value]] : [];
  });
  const unknown = named
    .filter((name) => FROM_SETTINGS.test(name) && !isAssigned(name, script))
    .map((name) => [name, UNKNOWN]);
  return Object.fromEntries([...unknown, ...entries]);
}

/** Writes out the variables that stand for a list of flags or packages, or for a version. No program reads those. */
export function withShorthandFilled(scripts: string[], env: Variables): { scripts: string[]; env: Variables } {
  const whole = scripts.join('\n');
  const shorthand = Object.entries(env).filter(
    ([name, value]) =>
      namesUsedIn(whole).includes(name) &&
      !isAssigned(name, whole) &&
      !READ_BY_TOOLS.test(name) &&
      (/^-| /.test(value) || name.endsWith('VERSION')),
  );
  const filled = scripts.map((script) => substitute(script, Object.fromEntries(shorthand)));
  const stillUsed = namesUsedIn(filled.join('\n'));
  const isNeeded = (name: string): boolean => stillUsed.includes(name) || !shorthand.some(([each]) => each === name);
  return { scripts: filled, env: Object.fromEntries(Object.entries(env).filter(([name]) => isNeeded(name))) };
}
