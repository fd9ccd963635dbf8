// Runs the configuration that `init` has just written, as `doctor --only checks` does.

import { Stop } from '../../core/stop.js';
import { isFault } from '../../features/doctor/line.js';
import { lineText } from '../../features/doctor/render.js';
import { type DoctorRequest, type DoctorTarget, runDoctorOnClone } from '../doctor.js';
import type { Terminal } from '../terminal/index.js';
import type { Passed } from './proposed-config.js';

export interface TrialTarget extends Omit<DoctorTarget, 'site' | 'remote'> {
  kind: DoctorTarget['site']['kind'];
}

export async function tryChecks(
  terminal: Terminal,
  request: DoctorRequest,
  where: TrialTarget,
): Promise<{ passed: Passed; problems: string[] }> {
  // The proposal was read from this clone, so it is tried on this clone's commit and not on the forge's.
  const site = { kind: where.kind, access: new Stop('gate', 'The forge is not asked.', '') };
  const lines = await runDoctorOnClone(
    terminal,
    { ...request, only: 'checks' },
    { ...where, site, remote: { url: '.' } },
  );
  const topics = lines.filter(({ state }) => state === 'ok').map(({ topic }) => topic);
  return {
    passed: {
      setup: topics.includes('set-up'),
      checks: topics.flatMap((topic) => /^check (.*)/.exec(topic)?.[1] ?? []),
    },
    problems: lines.filter(isFault).map(lineText),
  };
}
