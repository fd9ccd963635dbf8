// The results service that @actions/artifact reaches with a job's runtime token.
import { createHash, randomUUID } from 'node:crypto';
import type { Artifact } from '../model/records.ts';
import { Violation } from '../model/refusal.ts';
import { ACTIONS_BOT, type State } from '../model/state.ts';
import type { Json } from '../schema/description.ts';
import { blobLink } from './blobs.ts';
import { jsonReply, type Reply, readJson, type Service } from './exchange.ts';

type Method = (state: State, runId: number, input: Json) => Reply;

export const digestOf = ({ content }: Artifact) => `sha256:${createHash('sha256').update(content).digest('hex')}`;

/** The library reads the run's id out of the token, which is a JWT. It grants nothing on the API. */
export function mintRuntimeToken(state: State, runId: number, job?: string): string {
  const parts = [{ alg: 'none' }, { scp: `Actions.Results:${runId}:${randomUUID()}` }, randomUUID()];
  const token = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  state.tokens.set(token, { login: ACTIONS_BOT, permissions: {}, runId, job });
  return token;
}

const twirpError = (status: number, code: string, msg: string) => jsonReply(status, { code, msg });

const named = (state: State, runId: number, name: string) =>
  state.artifacts.find((artifact) => artifact.runId === runId && artifact.name === name);

const methods: Record<string, Method> = {
  CreateArtifact(state, runId, { name, mime_type: mimeType = 'application/zip' }) {
    if (named(state, runId, name)) {
      return twirpError(409, 'already_exists', 'an artifact with this name already exists on the workflow run');
    }
    const id = state.nextId();
    const empty = { content: Buffer.alloc(0), finalized: false, expired: false };
    state.artifacts.push({ id, runId, name, mimeType, ...empty, createdAt: state.now() });
    return jsonReply(200, { ok: true, signed_upload_url: blobLink(state, 'artifacts', id) });
  },

  FinalizeArtifact(state, runId, { name, hash }) {
    const artifact = named(state, runId, name);
    if (!artifact) return twirpError(404, 'not_found', 'artifact not found');
    if (hash !== digestOf(artifact)) throw new Violation('the hash is not that of what was uploaded');
    artifact.finalized = true;
    return jsonReply(200, { ok: true, artifact_id: String(artifact.id) });
  },

  ListArtifacts(state, runId, { id_filter, name_filter, workflow_job_run_backend_id }) {
    const artifacts = state.artifacts
      .filter((artifact) => artifact.runId === runId && artifact.finalized && !artifact.expired)
      .filter(({ id, name }) => String(id) === (id_filter ?? String(id)) && name === (name_filter ?? name))
      .map((artifact) => ({
        workflow_run_backend_id: String(runId),
        workflow_job_run_backend_id,
        database_id: String(artifact.id),
        name: artifact.name,
        size: String(artifact.content.length),
        created_at: artifact.createdAt,
        digest: digestOf(artifact),
      }));
    return jsonReply(200, { artifacts });
  },

  GetSignedArtifactURL(state, runId, { name }) {
    const artifact = named(state, runId, name);
    if (!artifact?.finalized) return twirpError(404, 'not_found', 'artifact not found');
    return jsonReply(200, { signed_url: blobLink(state, 'artifacts', artifact.id) });
  },
};

export const artifactService: Service = (state, { url, body, identity }) => {
  const name = /^\/twirp\/github\.actions\.results\.api\.v1\.ArtifactService\/(\w+)$/.exec(url.pathname)?.[1];
  if (!name) return undefined;
  const input = readJson(body) ?? {};

  function answer(): Reply {
    const method = methods[name as string];
    if (!method) throw new Violation(`the test double lacks ${name}`);
    const runId = Number(input.workflow_run_backend_id);
    if (identity?.runId !== runId) return twirpError(401, 'unauthenticated', 'the token is not for this run');
    return method(state, runId, input);
  }

  return { route: `artifact ${name}`, write: name === 'FinalizeArtifact', input, answer };
};
