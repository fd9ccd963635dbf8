// Finds tools' settings files and masks their secrets. Tools fail when they cannot read these files, but the files
// often hold a token, so the sandbox shows a masked copy.

import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cargoHomeOf, configHomeOf, homeOf, readTextOrEmpty, searchPathOf, splitWords, tryLstat } from './paths.js';
import { CERTIFICATES, REGISTRY_SETTINGS } from './variables.js';

const SECRET_NAME =
  '[tT]oken|TOKEN|[pP]ass(?:word|wd|phrase)?|PASSWORD|[sS]ecret|SECRET|_auth|AuthIdent|extra[hH]eader|[aA]pi[-_]?[kK]ey|API_KEY|^key';
const BEFORE_VALUE = String.raw`(?:${SECRET_NAME})(?:" value=|["']?[ \t]*[=:>][ \t]*|" )["']?`;
const SECRET_VALUE = new RegExp(String.raw`(${BEFORE_VALUE})[^\s"'<{[][^\r\n"'<]*`, 'gm');
const LOGIN_IN_URL = /(https?:\/\/)[^/\s]+(?=@)/g;
/** conda's channels have their token in the URL's path. */
const TOKEN_IN_PATH = /(https?:\/\/[^/\s]+\/t\/)[^/\s]+/g;
/** A table of variables, as mise and Cargo have, can hold a secret under any name. */
const SECRET_VARIABLE = /^([ \t]*\w*(?:KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL|DSN)\w*[ \t]*=[ \t]*["'])[^\r\n"']+/gm;
const MASK = 'withheld';
/** git's signing settings, which are turned off. The keys are hidden, so a test that commits would otherwise fail. */
const SIGNING_SETTING = /^([ \t]*(?:gpgSign|forceSignAnnotated))\b[^\r\n]*/gim;

/** Masked npm logins, which are commented out. A public registry may refuse a wrong token, so npm must send none. */
const MASKED_NPM_LOGIN = new RegExp(String.raw`^(?=//\S+:_\w+[ \t]*=[ \t]*["']?${MASK})`, 'gm');
const VARIABLE_REFERENCE = /^\$\{(?:env\.)?(\w+)\??\}\s*$/;

/** Masks each secret. A value that only refers to one of `variables` stays, since commands get that variable. */
function maskSecrets(text: string, variables: string[]): string {
  const mask = (found: string, before: string): string =>
    variables.includes(VARIABLE_REFERENCE.exec(found.slice(before.length))?.[1] ?? '') ? found : before + MASK;
  const patterns = [LOGIN_IN_URL, TOKEN_IN_PATH, SECRET_VALUE, SECRET_VARIABLE];
  return patterns.reduce((masked, pattern) => masked.replace(pattern, mask), text).replace(MASKED_NPM_LOGIN, '; ');
}

/**
 * Reads a settings file with its secrets masked and the settings that need them turned off. Undefined if it cannot be
 * read.
 */
export function readMaskedCopy(
  file: string,
  variables: string[] = [],
): { content: Buffer; isChanged: boolean } | undefined {
  if (!tryLstat(file)?.isFile()) return undefined;
  try {
    // latin1 preserves any ASCII-based encoding. A UTF-16 file is emptied, since the patterns would miss its secrets.
    const text = readFileSync(file, 'latin1');
    const masked = text.includes('\0') ? '' : maskSecrets(text, variables).replace(SIGNING_SETTING, '$1 = false');
    return { content: Buffer.from(masked, 'latin1'), isChanged: masked !== text };
  } catch {
    return undefined;
  }
}

const onlyAbsolute = (paths: (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path?.startsWith('/') ? path : []));

const REGISTRIES_IN_HOME = splitWords(`
  .npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .condarc .mambarc .m2/settings.xml .sbt/repositories .gemrc
  .nuget/NuGet/NuGet.Config .composer/config.json
`);
const REGISTRIES_IN_CONFIG_HOME = splitWords(`
  pnpm/rc pnpm/config.yaml pip/pip.conf uv/uv.toml pdm/config.toml go/env composer/config.json
`);

/** The machine's package manager settings. A repository's own settings are not trusted to add allowed hosts. */
export function registrySettingsFiles(environment: NodeJS.ProcessEnv): string[] {
  const home = homeOf(environment);
  return onlyAbsolute([
    ...REGISTRIES_IN_HOME.map((file) => join(home, file)),
    ...REGISTRIES_IN_CONFIG_HOME.map((file) => join(configHomeOf(environment), file)),
    ...['config.toml', 'config'].map((file) => join(cargoHomeOf(environment), file)),
    ...searchPathOf(environment).map((folder) => join(dirname(folder), 'etc/npmrc')),
    '/etc/npmrc',
    '/etc/pip.conf',
    environment.NPM_CONFIG_USERCONFIG,
    environment.PIP_CONFIG_FILE,
  ]);
}

const OTHERS_IN_HOME = splitWords('.m2/toolchains.xml .asdfrc .mavenrc');
const OTHERS_IN_CONFIG_HOME = splitWords('pypoetry/config.toml mise/config.toml git/ignore');

/** All the settings files of the machine's tools that commands get a copy of. */
export function toolSettingsFiles(environment: NodeJS.ProcessEnv): string[] {
  return [
    ...registrySettingsFiles(environment),
    ...OTHERS_IN_HOME.map((file) => join(homeOf(environment), file)),
    ...OTHERS_IN_CONFIG_HOME.map((file) => join(configHomeOf(environment), file)),
  ];
}

/** The known settings files of toolchains in the system's folders, which are too large to search. */
export function systemToolSettings(environment: NodeJS.ProcessEnv): string[] {
  const prefixes = onlyAbsolute([
    ...searchPathOf(environment).map(dirname),
    environment.M2_HOME,
    environment.MAVEN_HOME,
  ]);
  const inPrefix = splitWords('conf/settings.xml pip.conf .condarc lib/node_modules/npm/npmrc');
  return [
    ...splitWords('/etc/maven/settings.xml /etc/xdg/pip/pip.conf /etc/uv/uv.toml /etc/conda/.condarc /etc/gemrc'),
    ...prefixes.flatMap((prefix) => inPrefix.map((file) => join(prefix, file))),
  ];
}

const PATH_SETTING =
  /(?:file:\/\/|^[ \t]*(?:cafile|cert|cainfo|httpsCaFilePath|find-links|directory|local-registry)[ \t]*[=:][ \t]*["']?)(\/[^\s"'<,]+)/gm;

/** The certificate bundles and on-disk registries that the machine's settings refer to. */
export function findPathsInRegistrySettings(environment: NodeJS.ProcessEnv): string[] {
  const valuesOf = (names: RegExp) =>
    Object.entries(environment).flatMap(([name, value = '']) => (names.test(name) ? value : []));
  const texts = [...valuesOf(REGISTRY_SETTINGS), ...registrySettingsFiles(environment).map(readTextOrEmpty)];
  const named = texts.flatMap((text) => [...text.matchAll(PATH_SETTING)].map(([, path]) => path));
  return onlyAbsolute([...named, ...valuesOf(CERTIFICATES), environment.PIP_FIND_LINKS]);
}
