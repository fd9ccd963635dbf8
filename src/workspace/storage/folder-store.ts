import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Store, Stored } from '../../core/store.js';

export async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** A store in a local folder. Files that a workflow run stored are not in it, so they count as expired. */
export function folderStore(folder: string, run: string): Store {
  const locate = ({ id }: Stored): string => join(folder, basename(id));
  const get = async (stored: Stored): Promise<string | undefined> => {
    const file = locate(stored);
    return existsSync(file) && (await hashFile(file)) === stored.sha256 ? file : undefined;
  };
  return {
    locate,
    async put(name, file) {
      const sha256 = await hashFile(file);
      const stored = { run, id: `${sha256.slice(0, 12)}-${name}`, sha256 };
      await mkdir(folder, { recursive: true });
      // Never overwrite a file that a ledger may already refer to, since a kill could leave it half written.
      if (!(await get(stored))) await copyFile(file, locate(stored));
      return stored;
    },
    async find(_run, name) {
      const id = (await readdir(folder).catch(() => [])).find((file) => file.endsWith(`-${name}`));
      return id ? { run, id, sha256: await hashFile(join(folder, id)) } : undefined;
    },
    get,
  };
}
