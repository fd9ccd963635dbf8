// A snapshot is the base plus a regression test, without the fix. It travels between jobs as a patch, and is turned
// back into a commit wherever it is run.
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolError } from '../agent/tools/tool.js';
import type { KeptSnapshot, Snapshot } from '../core/checks/proof.js';
import { isTestFile } from '../core/checks/test-files.js';
import type { Order } from '../core/results/index.js';
import { scanCommits } from '../workspace/history/secrets.js';
import type { TestSpec } from '../workspace/proof/run-test.js';
import type { Tree } from '../workspace/tree/tree.js';
import type { AnyContext, Services } from './context.js';

/** A snapshot that exists as a commit in this job's clone. */
export type LiveSnapshot = Snapshot & { commit: string };

/**
 * The test's command and symptom, with the bug report that the symptom is looked up in. A diagnosis may take its error
 * from a comment. After the gate, the output of its reproduction takes the place of that comment.
 */
export function testToWatch(
  { run, symptom }: Pick<Snapshot, 'run' | 'symptom'>,
  { issue, diagnose, contract }: Pick<Order, 'issue' | 'diagnose' | 'contract'>,
): TestSpec {
  const { loop, original } = contract?.diagnosis?.reproduction ?? {};
  const report = [issue.title, issue.body, diagnose?.discussion, loop?.output, original?.output];
  return { run, symptom, report: report.join('\n') };
}

/** Commits the test's current files on top of `base`. The commit will be uploaded, so secrets are refused. */
export async function takeSnapshot(
  { workspace, route }: AnyContext,
  tree: Tree,
  base: string,
  paths: string[],
): Promise<string> {
  const commit = await workspace.tempCommits.createFromFiles(tree, base, paths);
  const fault = await scanCommits(workspace.repository.git, { head: commit, known: [base] }, route.config);
  if (fault) throw new ToolError(`${fault.cause} No snapshot was taken. Use a plain dummy value.`);
  return commit;
}

/** Turns a stored snapshot back into a commit. Undefined when its patch has expired. */
export async function restoreSnapshot(
  services: Services,
  { patch, ...snapshot }: KeptSnapshot,
): Promise<LiveSnapshot | undefined> {
  const { workspace, store } = services;
  await workspace.repository.fetchCommit(snapshot.base);
  if (!patch) return { ...snapshot, commit: snapshot.base };
  const file = await store.get(patch);
  return file ? { ...snapshot, commit: await workspace.tempCommits.createFromPatch(snapshot.base, file) } : undefined;
}

/**
 * Applies the same test to the change's merge base. A merge, a rebase or a new target may have changed that base since
 * the snapshot was taken, and it may now have a fix of its own. Undefined when the test cannot be separated from the
 * fix there.
 */
export async function moveSnapshotToBase(
  { workspace: { tempCommits } }: Services,
  snapshot: LiveSnapshot,
  { base, head }: { base: string; head: string },
): Promise<LiveSnapshot | undefined> {
  if (snapshot.base === base) return snapshot;
  if (snapshot.files.length === 0) return { ...snapshot, base, commit: base };
  const patch = await tempCommits.writePatch(snapshot.base, snapshot.commit);
  const commit = await tempCommits
    .createFromPatch(base, patch)
    .catch(() =>
      snapshot.files.every(isTestFile) ? tempCommits.createFromCommit(base, head, snapshot.files) : undefined,
    );
  return commit === undefined ? undefined : { ...snapshot, base, commit };
}

export const SNAPSHOT_DOES_NOT_APPLY =
  'The base has changed, and the regression test no longer applies to it without the fix.';

/** Rebuilds an expired snapshot from the head, if it held only test files. A pull request can outlive its artifacts. */
export async function rebuildSnapshotIfExpired(
  services: Services,
  kept: KeptSnapshot,
  { base, head }: { base: string; head: string },
): Promise<KeptSnapshot> {
  if (!kept.patch || !kept.files.every(isTestFile) || (await services.store.get(kept.patch))) return kept;
  const commit = await services.workspace.tempCommits.createFromCommit(base, head, kept.files);
  const files = (await services.workspace.repository.listChangedFiles(base, commit)).map(({ path }) => path);
  return storeSnapshot(services, { ...kept, base, files, commit });
}

export async function storeSnapshot(
  { workspace, store }: Services,
  { commit, ...snapshot }: LiveSnapshot,
): Promise<KeptSnapshot> {
  if (snapshot.files.length === 0) return { ...snapshot, patch: null };
  return {
    ...snapshot,
    patch: await store.put('red-test.patch', await workspace.tempCommits.writePatch(snapshot.base, commit)),
  };
}

export async function writePatchFile({ workspace }: Services, patch: string): Promise<string> {
  const file = join(workspace.folder, `${randomUUID()}.patch`);
  await writeFile(file, patch);
  return file;
}

/** The commit that results from applying a patch, given as text, to `base`. */
export async function commitFromPatch(services: Services, base: string, patch: string): Promise<string> {
  await services.workspace.repository.fetchCommit(base);
  return patch ? services.workspace.tempCommits.createFromPatch(base, await writePatchFile(services, patch)) : base;
}
