import { z } from 'zod';
import type { RunRemoval } from '../engine.js';
import { type Api, ignoreStatus } from './api.js';

const Artifacts = z
  .object({ artifacts: z.array(z.object({ id: z.int() })) })
  .transform(({ artifacts }) => artifacts.map(({ id }) => id));

export function githubRemoval(api: Api): RunRemoval {
  async function remove(path: string, parameters: Record<string, unknown>): Promise<void> {
    await ignoreStatus([404, 410], api.write('DELETE', path, parameters));
  }
  return {
    async deleteArtifacts(run) {
      const ids = await ignoreStatus([404], api.list('/actions/runs/{run_id}/artifacts', Artifacts, { run_id: run }));
      for (const id of ids ?? []) await remove('/actions/artifacts/{artifact_id}', { artifact_id: id });
    },
    deleteLogs: (run) => remove('/actions/runs/{run_id}/logs', { run_id: run }),
    deleteRun: (run) => remove('/actions/runs/{run_id}', { run_id: run }),
  };
}
