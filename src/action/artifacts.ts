// Stores files as GitHub Actions artifacts, to pass them between jobs and runs.
import { randomUUID } from 'node:crypto';
import { copyFile, mkdtemp, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { ArtifactClient, FindOptions } from '@actions/artifact';
import { group } from '@actions/core';
import { Stop } from '../core/stop.js';
import type { Store, Stored } from '../core/store.js';
import { phrase, START } from '../core/wording.js';
import type { Connection } from '../forge/github/api.js';
import { hashFile } from '../workspace/storage/folder-store.js';

/** Loads the artifact library on demand, since it is large, and folds its many log lines into a group. */
async function withClient<T>(title: string, work: (client: ArtifactClient) => Promise<T>): Promise<T> {
  const { default: client } = await import('@actions/artifact');
  return group(title, () => work(client));
}

function artifactError(what: string, error: unknown): Stop {
  return new Stop(
    'forge',
    `An artifact could not be ${what}: ${(error as Error).message}`,
    phrase`${START} to try again.`,
  );
}

function unlessGone(error: { status?: number; name: string }): undefined {
  if (error.status === 404 || error.status === 410 || error.name === 'ArtifactNotFoundError') return undefined;
  throw artifactError('downloaded', error);
}

const namePrefix = (name: string): string => `${name.replaceAll('.', '-')}-`;

/** False for a run at a terminal, whose files stayed on that machine. */
const isWorkflowRun = (run: string): boolean => /^\d+$/.test(run);

export function artifactStore(location: Connection & { run: string; folder: string }): Store {
  const { token, owner, repo, serverUrl, run, folder } = location;
  const copies = new Map<string, string>();
  const newFolder = (): Promise<string> => mkdtemp(join(folder, 'artifact-'));
  const findBy = (from: string): FindOptions['findBy'] => ({
    token,
    workflowRunId: Number(from),
    repositoryOwner: owner,
    repositoryName: repo,
  });

  async function download({ run: from, id }: Pick<Stored, 'run' | 'id'>): Promise<string | undefined> {
    if (!isWorkflowRun(from)) return undefined;
    if (copies.has(id)) return copies.get(id);
    const path = await newFolder();
    const options = { path, ...(from !== run && { findBy: findBy(from) }) };
    await withClient(`Downloading artifact ${id}`, (client) => client.downloadArtifact(Number(id), options)).catch(
      unlessGone,
    );
    const [only] = (await readdir(path, { withFileTypes: true })).filter((entry) => entry.isFile());
    if (only) copies.set(id, join(path, only.name));
    return copies.get(id);
  }

  return {
    locate: (stored) => `${serverUrl}/${owner}/${repo}/actions/runs/${stored.run}/artifacts/${stored.id}`,
    async put(name, file) {
      const root = await newFolder();
      const copy = join(root, name);
      await copyFile(file, copy);
      // A name may be used once per run, across all its attempts.
      const unique = namePrefix(name) + randomUUID().slice(0, 8);
      const { id } = await withClient(`Uploading ${name}`, (client) =>
        client.uploadArtifact(unique, [copy], root),
      ).catch((error) => Promise.reject(artifactError('uploaded', error)));
      copies.set(`${id}`, copy);
      return { run, id: `${id}`, sha256: await hashFile(copy) };
    },
    async get(stored) {
      const file = await download(stored);
      return file && (await hashFile(file)) === stored.sha256 ? file : undefined;
    },
    async find(from, name) {
      if (!isWorkflowRun(from)) return undefined;
      const listing = withClient(`Looking for ${name}`, (client) => client.listArtifacts({ findBy: findBy(from) }));
      // A re-run job has uploaded it twice, so take the newest.
      const [found] = ((await listing.catch(unlessGone))?.artifacts ?? [])
        .filter((artifact) => artifact.name.startsWith(namePrefix(name)))
        .sort((a, b) => b.id - a.id);
      const file = found && (await download({ run: from, id: `${found.id}` }));
      return file ? { run: from, id: `${found.id}`, sha256: await hashFile(file) } : undefined;
    },
  };
}
