import { type ModelAccess, requireCredentials } from '../../agent/access.js';
import type { RoleCheck } from '../../agent/check-role.js';
import { checkRole } from '../../agent/check-role.js';
import type { Config } from '../../core/config/config.js';
import { rolesInUse } from '../../core/config/providers.js';
import { Stop, stopRecord } from '../../core/stop.js';
import { phrase } from '../../core/wording.js';
import { about, type Line } from './checkup.js';

function lineFor(check: RoleCheck): Line {
  const say = about(`model ${check.role}`);
  if (!check.ok) return say.fault(check.cause, check.remedy);
  const instead = check.insteadOf ? `, in place of ${check.insteadOf}, which this account cannot use` : '';
  return say.ok(`${check.model} answers through ${check.provider}${instead}.`);
}

/** Asks each role's model for a few tokens. With `keptElsewhere`, runs have a credential that this machine may lack. */
export async function modelLines(
  models: ModelAccess,
  config: Config,
  { signal, keptElsewhere }: { signal: AbortSignal; keptElsewhere: boolean },
): Promise<Line[]> {
  const key = about('key');
  try {
    requireCredentials(models, config);
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    if (!keptElsewhere || error.code !== 'key-missing') return [key.stopped(stopRecord(error))];
    return [
      key.unknown(
        'There is none here, so no model was tried.',
        phrase`${error.remedy} Or dispatch the workflow with \`doctor\`.`,
      ),
    ];
  }
  const checks = await Promise.all(rolesInUse(config).map((role) => checkRole(models, config, role, signal)));
  const lines = checks.map(lineFor);
  const [first] = lines;
  // A refused key, or an empty account, is one fault and not five.
  if (first?.state === 'fault' && lines.every(({ message }) => message === first.message))
    return [{ ...first, topic: 'key' }];
  return checks.every(({ ok }) => ok) ? [key.ok('It is accepted.'), ...lines] : lines;
}
