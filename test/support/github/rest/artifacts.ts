import { digestOf } from '../http/artifacts.ts';
import { blobLink } from '../http/blobs.ts';
import type { Artifact } from '../model/records.ts';
import { found, Refusal } from '../model/refusal.ts';
import { findRun } from '../model/runs.ts';
import type { Call, Endpoints } from './endpoint.ts';

function findArtifact({ state, params }: Call): Artifact {
  return found(state.artifacts.find(({ id, finalized }) => id === params.artifact_id && finalized));
}

function artifactView(artifact: Artifact) {
  const { id, name, expired, content, createdAt, runId } = artifact;
  const digest = digestOf(artifact);
  return {
    id,
    name,
    expired,
    digest,
    size_in_bytes: content.length,
    created_at: createdAt,
    workflow_run: { id: runId },
  };
}

export const artifactsEndpoints: Endpoints = {
  'actions/get-artifact': {
    needs: 'actions:read',
    answer: (call) => ({ json: artifactView(findArtifact(call)) }),
  },

  'actions/delete-artifact': {
    needs: 'actions:write',
    answer(call) {
      call.state.artifacts.splice(call.state.artifacts.indexOf(findArtifact(call)), 1);
      return { status: 204 };
    },
  },

  // @actions/artifact makes the next two calls, through a client of its own.
  'actions/list-workflow-run-artifacts': {
    needs: 'actions:read',
    unversioned: true,
    query: ['name'],
    answer({ state, params, query, page }) {
      const run = findRun(state, params.run_id);
      const artifacts = state.artifacts.filter(
        ({ runId, finalized, name }) => runId === run.id && finalized && name === (query.name ?? name),
      );
      return { json: { total_count: artifacts.length, artifacts: page(artifacts).map(artifactView) } };
    },
  },

  'actions/download-artifact': {
    needs: 'actions:read',
    unversioned: true,
    answer(call) {
      const artifact = findArtifact(call);
      if (artifact.expired) throw new Refusal(410, 'Artifact has expired');
      return { status: 302, location: blobLink(call.state, 'artifacts', artifact.id) };
    },
  },
};
