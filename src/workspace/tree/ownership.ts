import { statSync } from 'node:fs';
import { runSystemProgram } from '../system-program.js';

/**
 * Makes a job's checkout ours, and returns a function that gives it back. In a container the job runs as root, and the
 * checkout belongs to the runner's user. Sandboxed commands lose root's privileges, so they could not write there.
 */
export async function takeOwnership(root: string): Promise<(() => Promise<unknown>) | undefined> {
  const { uid, gid } = statSync(root);
  if (process.getuid?.() !== 0 || uid === 0) return undefined;
  const giveTo = (owner: string) => runSystemProgram('chown', ['-RPh', owner, root]);
  await giveTo('0:0');
  return () => giveTo(`${uid}:${gid}`);
}
