import { type ModelAccess, requireCredentials, withProviders } from '../../agent/access.js';
import { checkRole, type RoleCheck } from '../../agent/check-role.js';
import type { Config } from '../../core/config/config.js';
import { rolesInUse } from '../../core/config/providers.js';
import { Stop, stopRecord } from '../../core/stop.js';
import { phrase, type Wording } from '../../core/wording.js';
import { type DoctorLine, linesAbout } from './line.js';

function lineFor(check: RoleCheck, wording: Wording | undefined): DoctorLine {
  const say = linesAbout(`model ${check.role}`, wording);
  if (!check.ok) return say.fault(check.cause, check.remedy);
  const instead = check.insteadOf ? `, in place of ${check.insteadOf}, which this account cannot use` : '';
  return say.ok(`${check.model} answers through ${check.provider}${instead}.`);
}

/**
 * Tests each role's model with a request for one tool call. `keyIsOnGitHub` means that the repository has the secrets,
 * so a key that is missing on this machine is not a fault.
 */
export async function modelLines(
  models: ModelAccess,
  configured: Config,
  { signal, keyIsOnGitHub, wording }: { signal: AbortSignal; keyIsOnGitHub: boolean; wording?: Wording },
): Promise<DoctorLine[]> {
  const config = withProviders(models, configured);
  const key = linesAbout('key', wording);
  try {
    requireCredentials(models, config);
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    if (!keyIsOnGitHub || error.code !== 'key-missing') return [key.stopped(stopRecord(error))];
    return [
      key.unknown(
        'This machine has no key, so no model was tried.',
        phrase`${error.remedy} Or dispatch the workflow with \`doctor\`.`,
      ),
    ];
  }
  const checks = await Promise.all(rolesInUse(config).map((role) => checkRole(models, config, role, signal)));
  const lines = checks.map((check) => lineFor(check, wording));
  const [first] = lines;
  // Report a refused key or an empty account once, and not for every role.
  if (first?.state === 'fault' && lines.every(({ message }) => message === first.message))
    return [{ ...first, topic: 'key' }];
  return checks.every(({ ok }) => ok) ? [key.ok('It is accepted.'), ...lines] : lines;
}
