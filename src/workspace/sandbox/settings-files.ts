import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cargoHomeOf, configHomeOf, homeOf, readSettings, searchPathOf, statOf, words } from './paths.js';
import { CERTIFICATES, REGISTRY_SETTINGS } from './variables.js';

// Tools fail when their settings cannot be read, yet those files often hold a token.
// So they are not hidden: the sandbox shows a copy with each secret replaced.

const SECRET_NAME =
  '[tT]oken|TOKEN|[pP]ass(?:word|wd|phrase)?|PASSWORD|[sS]ecret|SECRET|_auth|AuthIdent|extra[hH]eader|[aA]pi[-_]?[kK]ey|API_KEY|^key';
const BEFORE_VALUE = String.raw`(?:${SECRET_NAME})(?:" value=|["']?[ \t]*[=:>][ \t]*|" )["']?`;
const SECRET_VALUE = new RegExp(String.raw`(${BEFORE_VALUE})[^\s"'<{[][^\r\n"'<]*`, 'gm');
const LOGIN_IN_URL = /(https?:\/\/)[^/\s]+(?=@)/g;
/** conda's channels take their token in the path. */
const TOKEN_IN_PATH = /(https?:\/\/[^/\s]+\/t\/)[^/\s]+/g;
/** A table of variables, as mise and Cargo have, can hold a secret under any name. */
const SECRET_VARIABLE = /^([ \t]*\w*(?:KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL|DSN)\w*[ \t]*=[ \t]*["'])[^\r\n"']+/gm;
const MASK = 'withheld';
/** git's signing keys are hidden, so a test that commits would fail if the user's settings still asked to sign. */
const SIGNS = /^([ \t]*(?:gpgSign|forceSignAnnotated))\b[^\r\n]*/gim;

/** A registry that serves anybody may still refuse a wrong token, so npm is to send none. */
const MASKED_NPM_LOGIN = new RegExp(String.raw`^(?=//\S+:_\w+[ \t]*=[ \t]*["']?${MASK})`, 'gm');
const NAMES_A_VARIABLE = /^\$\{(?:env\.)?(\w+)\??\}\s*$/;

/** A value that only names one of these variables stays, since commands get that variable. */
function maskSecrets(text: string, variables: string[]): string {
  const mask = (found: string, before: string): string =>
    variables.includes(NAMES_A_VARIABLE.exec(found.slice(before.length))?.[1] ?? '') ? found : before + MASK;
  const patterns = [LOGIN_IN_URL, TOKEN_IN_PATH, SECRET_VALUE, SECRET_VARIABLE];
  return patterns.reduce((masked, pattern) => masked.replace(pattern, mask), text).replace(MASKED_NPM_LOGIN, '; ');
}

/** A settings file without its secrets and what needs them, or undefined if it cannot be read. */
export function maskedCopy(
  file: string,
  variables: string[] = [],
): { content: Buffer; isChanged: boolean } | undefined {
  if (!statOf(file)?.isFile()) return undefined;
  try {
    // One character for each byte keeps any encoding that is based on ASCII. No secret could be found in UTF-16.
    const text = readFileSync(file, 'latin1');
    const masked = text.includes('\0') ? '' : maskSecrets(text, variables).replace(SIGNS, '$1 = false');
    return { content: Buffer.from(masked, 'latin1'), isChanged: masked !== text };
  } catch {
    return undefined;
  }
}

const absolute = (paths: (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path?.startsWith('/') ? path : []));

/** The machine's own settings for its package managers. A repository's are not trusted to name hosts. */
export function registrySettingsFiles(environment: NodeJS.ProcessEnv): string[] {
  const home = homeOf(environment);
  return absolute([
    ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.pip/pip.conf', '.m2/settings.xml'].map((file) => join(home, file)),
    ...['pip/pip.conf', 'uv/uv.toml', 'go/env'].map((file) => join(configHomeOf(environment), file)),
    ...['config.toml', 'config'].map((file) => join(cargoHomeOf(environment), file)),
    ...searchPathOf(environment).map((folder) => join(dirname(folder), 'etc/npmrc')),
    '/etc/npmrc',
    '/etc/pip.conf',
    environment.NPM_CONFIG_USERCONFIG,
    environment.PIP_CONFIG_FILE,
  ]);
}

const OTHERS_IN_HOME = words(`
  .bunfig.toml .nuget/NuGet/NuGet.Config .m2/toolchains.xml .condarc .mambarc .gemrc .asdfrc .mavenrc .sbt/repositories
`);
const OTHERS_IN_CONFIG_HOME = words(`
  pnpm/rc pnpm/config.yaml pypoetry/config.toml pdm/config.toml composer/config.json mise/config.toml git/ignore
`);

/** All the settings of the machine's tools that commands get a copy of. */
export function toolSettingsFiles(environment: NodeJS.ProcessEnv): string[] {
  return [
    ...registrySettingsFiles(environment),
    ...OTHERS_IN_HOME.map((file) => join(homeOf(environment), file)),
    ...OTHERS_IN_CONFIG_HOME.map((file) => join(configHomeOf(environment), file)),
  ];
}

/** Settings of toolchains that lie among the system's files, which are too many to search. */
export function systemToolSettings(environment: NodeJS.ProcessEnv): string[] {
  const prefixes = absolute([...searchPathOf(environment).map(dirname), environment.M2_HOME, environment.MAVEN_HOME]);
  const inPrefix = words('conf/settings.xml pip.conf .condarc lib/node_modules/npm/npmrc');
  return [
    ...words('/etc/maven/settings.xml /etc/xdg/pip/pip.conf /etc/uv/uv.toml /etc/conda/.condarc /etc/gemrc'),
    ...prefixes.flatMap((prefix) => inPrefix.map((file) => join(prefix, file))),
  ];
}

const NAMES_A_PATH =
  /(?:file:\/\/|^[ \t]*(?:cafile|cert|cainfo|httpsCaFilePath|find-links|directory|local-registry)[ \t]*[=:][ \t]*["']?)(\/[^\s"'<,]+)/gm;

/** The certificate bundles and the registries on disk that the machine's settings name. */
export function pathsInRegistrySettings(environment: NodeJS.ProcessEnv): string[] {
  const valuesOf = (names: RegExp) =>
    Object.entries(environment).flatMap(([name, value = '']) => (names.test(name) ? value : []));
  const texts = [...valuesOf(REGISTRY_SETTINGS), ...registrySettingsFiles(environment).map(readSettings)];
  const named = texts.flatMap((text) => [...text.matchAll(NAMES_A_PATH)].map(([, path]) => path));
  return absolute([...named, ...valuesOf(CERTIFICATES), environment.PIP_FIND_LINKS]);
}
