// Finds out which build tools this machine has, so that a plan's commands are ones that can run.

import { execFile } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cutEnd } from '../../text/cut.js';
import { allowedVariables } from '../sandbox/variables.js';

/** Programs, and the files that show that a project may need them. */
const PROGRAMS: [names: string, neededFor: RegExp][] = [
  ['node', /\.[cm]?[jt]sx?$|package\.json$/],
  ['npm', /package-lock\.json$/],
  ['pnpm corepack', /pnpm-lock\.yaml$/],
  ['yarn corepack', /yarn\.lock$/],
  ['bun', /bun\.lockb?$/],
  ['deno', /deno\.jsonc?$/],
  ['python3 python pytest uv', /\.py$/],
  ['poetry', /poetry\.lock$/],
  ['pdm', /pdm\.lock$/],
  ['pipenv', /Pipfile$/],
  ['tox', /tox\.ini$/],
  ['cargo', /Cargo\.toml$/],
  ['go', /go\.mod$/],
  ['java', /\.(?:java|kt|scala)$/],
  ['mvn', /pom\.xml$/],
  ['gradle', /\.gradle(?:\.kts)?$/],
  ['ruby bundle', /Gemfile$|\.gemspec$/],
  ['php composer', /composer\.json$/],
  ['dotnet', /\.[cf]sproj$/],
  ['elixir', /mix\.exs$/],
  ['swift', /Package\.swift$/],
  ['gcc clang', /\.(?:c|cc|cpp|cxx)$/],
  ['cmake ninja', /CMakeLists\.txt$/],
  ['meson ninja', /meson\.build$/],
  ['autoconf', /configure\.ac$/],
  ['make', /Makefile(?:\.am)?$/],
  ['just', /[Jj]ustfile$/],
  ['chromium google-chrome firefox', /(?:playwright|cypress|karma|wdio)\.conf\w*\.\w+$/],
];
const VERSION_ARGUMENT: Record<string, string> = { go: 'version', java: '-version' };
/** Keeps a version manager's shim from downloading the program that it stands for. */
const OFFLINE = { COREPACK_ENABLE_NETWORK: '0', GOTOOLCHAIN: 'local', RUSTUP_AUTO_INSTALL: '0', DOTNET_NOLOGO: '1' };
const TIMEOUT_MS = 15_000;

function findOnPath(name: string, searchPath: string): string | undefined {
  const isProgram = (file: string): boolean => {
    try {
      accessSync(file, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  };
  return searchPath
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find(isProgram);
}

function readVersion(name: string, file: string, env: NodeJS.ProcessEnv): Promise<string> {
  // It runs outside the checkout, where no file of the project can choose what it runs.
  const options = { cwd: '/', env, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
  return new Promise((resolve) => {
    execFile(file, [VERSION_ARGUMENT[name] ?? '--version'], options, (error, stdout, stderr) => {
      const version = /\d+(?:\.\d+)+|(?<=version ")\d+/.exec(`${stdout}\n${stderr}`)?.[0];
      resolve(error || !version ? 'on the PATH, but it did not tell its version' : cutEnd(version, 40));
    }).stdin?.end();
  });
}

/**
 * Lists the version or absence of each program that these files may need, and the names of the other programs that are
 * there. The environment's PATH must hold no folder of the checkout.
 */
export async function describeInstalledTools(files: string[], environment: NodeJS.ProcessEnv): Promise<string> {
  const env = { ...allowedVariables(environment, []), ...OFFLINE };
  const namesIn = (rows: typeof PROGRAMS): string[] => [...new Set(rows.flatMap(([names]) => names.split(' ')))];
  const needed = namesIn(PROGRAMS.filter(([, neededFor]) => files.some((file) => neededFor.test(file))));
  const locate = (name: string): string | undefined => findOnPath(name, environment.PATH ?? '');
  const versions = needed.map(async (name) => {
    const file = locate(name);
    return `${name}: ${file ? await readVersion(name, file, env) : 'not installed'}`;
  });
  const others = namesIn(PROGRAMS).filter((name) => !needed.includes(name) && locate(name));
  return [
    `system: ${process.platform} ${process.arch}`,
    ...(await Promise.all(versions)),
    ...(others.length > 0 ? [`also installed: ${others.join(', ')}`] : []),
  ].join('\n');
}
