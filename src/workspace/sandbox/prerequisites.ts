// Checks that the machine has the programs that the sandbox needs, and installs them on a hosted runner.

import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Stop } from '../../core/stop.js';
import { searchPathOf } from './paths.js';

const OR_TURN_OFF = 'To run commands without the sandbox instead, set `sandbox: none` (`--sandbox none`).';
const LIFT_RESTRICTION = ['sysctl', '-w', 'kernel.apparmor_restrict_unprivileged_userns=0'];
const SUDO_TIMEOUT_MS = 300_000;

/** Each program that the sandbox needs, and the package that provides it. */
const PACKAGES: Record<string, string> =
  process.platform === 'linux' ? { bwrap: 'bubblewrap', socat: 'socat', bash: 'bash' } : { bash: 'bash' };

const INSTALLERS = {
  'apt-get': 'apt-get install -y',
  dnf: 'dnf install -y',
  pacman: 'pacman -S',
  zypper: 'zypper install',
  apk: 'apk add',
};

/** The sandbox cannot start on this machine. */
export class SandboxUnavailable extends Stop {
  constructor(
    message: string,
    /** How to make it start. The remedy is this, followed by how to turn the sandbox off. */
    readonly repair: string,
    detail?: string,
  ) {
    super('sandbox', message, `${repair} ${OR_TURN_OFF}`, detail);
  }
}

export function findProgram(name: string, environment: NodeJS.ProcessEnv): string | undefined {
  return searchPathOf(environment)
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return statSync(path).isFile();
      } catch {
        return false;
      }
    });
}

function missingPackages(environment: NodeJS.ProcessEnv): string[] {
  return Object.entries(PACKAGES).flatMap(([program, name]) => (findProgram(program, environment) ? [] : name));
}

/** Throws a Stop unless the sandbox's programs are on the PATH. With `install`, it first tries to install them. */
export async function requirePrograms(environment: NodeJS.ProcessEnv, install: boolean): Promise<void> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    throw new SandboxUnavailable('The sandbox needs Linux or macOS.', 'Use one of those, or WSL 2.');
  }
  let failure: string | undefined;
  if (install && missingPackages(environment).length > 0) {
    const command = ['apt-get', 'install', '-y', '--no-install-recommends', ...missingPackages(environment)];
    // Try the image's package lists first. They usually work, and refreshing them takes longer than the install.
    if (await trySudo(command, environment)) {
      await trySudo(['apt-get', 'update'], environment);
      failure = await trySudo(command, environment);
    }
  }
  const missing = missingPackages(environment);
  if (missing.length === 0) return;
  const installer = Object.entries(INSTALLERS).find(([program]) => findProgram(program, environment))?.[1];
  throw new SandboxUnavailable(
    `The sandbox cannot start without ${missing.join(' and ')}.`,
    `Run \`sudo ${installer ?? INSTALLERS['apt-get']} ${missing.join(' ')}\`.`,
    failure,
  );
}

/**
 * Lifts Ubuntu's AppArmor restriction, which stops ordinary users from creating the namespaces that bubblewrap needs.
 */
export async function liftRestriction(environment: NodeJS.ProcessEnv): Promise<void> {
  await trySudo(LIFT_RESTRICTION, environment);
}

export function cannotStart(output: string): Stop {
  const cause = output.trim().split('\n')[0] || 'a trial command failed with no output';
  const remedy =
    process.platform === 'linux'
      ? `It needs unprivileged user namespaces: on Ubuntu run \`sudo ${LIFT_RESTRICTION.join(' ')}\`; a container must be allowed to create them.`
      : 'It cannot run inside another sandbox.';
  return new SandboxUnavailable(`The sandbox cannot start: ${cause}`, remedy, output.trim() || undefined);
}

/** Runs a command with sudo, and returns the error message if it fails. */
async function trySudo(command: string[], environment: NodeJS.ProcessEnv): Promise<string | undefined> {
  try {
    await promisify(execFile)('sudo', ['-n', ...command], {
      env: { PATH: environment.PATH },
      timeout: SUDO_TIMEOUT_MS,
    });
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}
