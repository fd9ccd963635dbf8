import { existsSync } from 'node:fs';
import { appendFile, copyFile, mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { listPaths } from '../sandbox/paths.js';
import type { Git } from './git.js';

/** What we need to know about a clone to create repositories that share its objects. */
export interface CloneFacts {
  commonDir: string;
  objectFormat: string;
  /** The URL of `origin`, without credentials. */
  origin: string | undefined;
  /** For a partial clone, the settings that git needs to fetch missing objects. Otherwise empty. */
  fetchSettings: [string, string][];
}

const REMOTE_SETTING =
  /^(remote\..*\.(url|promisor|partialclonefilter|proxy)|credential\..*|http\..*|url\..*|core\.sshcommand)$/;

export async function readCloneFacts(clone: Git): Promise<CloneFacts> {
  const [revParse, listed] = await Promise.all([
    clone.run(['rev-parse', '--path-format=absolute', '--git-common-dir', '--show-object-format']),
    clone.list(['config', '--local', '--includes', '--list', '-z']),
  ]);
  const [commonDir = '', objectFormat = ''] = revParse.split('\n');
  const settings = listed.map((entry): [string, string] => {
    const [key = '', ...value] = entry.split('\n');
    return [key, value.length > 0 ? value.join('\n') : 'true'];
  });
  const settingNamed = (name: string) => settings.find(([key]) => key === name)?.[1];
  // Older versions of git record the remote of a partial clone in this setting.
  const legacyRemote = settingNamed('extensions.partialclone');
  if (legacyRemote) settings.push([`remote.${legacyRemote}.promisor`, 'true']);
  const isPartial = settings.some(([key]) => key.endsWith('.promisor'));
  return {
    commonDir,
    objectFormat,
    origin: settingNamed('remote.origin.url')?.replace(/(?<=:\/\/)[^/]*@/, ''),
    fetchSettings: isPartial ? settings.filter(([key]) => REMOTE_SETTING.test(key)) : [],
  };
}

/** Whether a job's checkout is a partial clone. Unlike `readCloneFacts`, this starts no process. */
export function isPartialClone(gitDir: string): boolean {
  return listPaths(join(gitDir, 'objects/pack')).some((file) => file.endsWith('.promisor'));
}

export interface PrivateRepository {
  /** Contains the work tree and, beside it, the git folder. */
  folder: string;
  gitDir: string;
  git: Git;
}

/**
 * Creates an empty work tree with its own repository. It reads the clone's objects, but has none of its refs, stash,
 * hooks, sparse patterns or settings, and the clone does not know of it. With `savesObjects`, new objects are written
 * to the clone, so that commits outlive this repository. Otherwise nothing is written to the clone.
 */
export async function makePrivateRepository(
  clone: Git,
  facts: CloneFacts,
  options: { parent: string; savesObjects: boolean },
): Promise<PrivateRepository> {
  const folder = await realpath(await mkdtemp(join(options.parent, 'tree-')));
  const name = basename(clone.folder) || 'checkout';
  const [root, gitDir] = [join(folder, name), join(folder, name === 'git' ? 'repository' : 'git')];
  await mkdir(root);
  const git = clone.inTree(root, gitDir).withSettings(facts.fetchSettings);
  await git.run(['init', '--quiet', '--template=', `--object-format=${facts.objectFormat}`]);

  const [objects, shallow] = [join(facts.commonDir, 'objects'), join(facts.commonDir, 'shallow')];
  if (options.savesObjects) {
    await rm(join(gitDir, 'objects'), { recursive: true });
    await symlink(objects, join(gitDir, 'objects'));
    // A symlink rather than a copy, since the clone may be deepened later.
    await symlink(shallow, join(gitDir, 'shallow'));
    // Without the clone's refs, most of its objects look unused from here. This setting stops git from removing any.
    await appendFile(join(gitDir, 'config'), '[extensions]\n\tpreciousObjects = true\n');
  } else {
    await mkdir(join(gitDir, 'objects/info'), { recursive: true });
    await writeFile(join(gitDir, 'objects/info/alternates'), `${objects}\n`);
    if (existsSync(shallow)) await copyFile(shallow, join(gitDir, 'shallow'));
  }
  return { folder, gitDir, git };
}
