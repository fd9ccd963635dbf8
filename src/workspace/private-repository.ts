import { existsSync } from 'node:fs';
import { appendFile, copyFile, mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Git } from './git.js';

/** What we need to know of a clone to make repositories beside it. */
export interface CloneFacts {
  commonDir: string;
  objectFormat: string;
  /** The address of `origin`, without any login. */
  origin: string | undefined;
  /** For a partial clone, the settings by which git fetches what it lacks. Otherwise none. */
  fetchSettings: [string, string][];
}

const REACHES_REMOTE =
  /^(remote\..*\.(url|promisor|partialclonefilter|proxy)|credential\..*|http\..*|url\..*|core\.sshcommand)$/;

export async function readCloneFacts(clone: Git): Promise<CloneFacts> {
  const [places, listed] = await Promise.all([
    clone.run(['rev-parse', '--path-format=absolute', '--git-common-dir', '--show-object-format']),
    clone.list(['config', '--local', '--includes', '--list', '-z']),
  ]);
  const [commonDir = '', objectFormat = ''] = places.split('\n');
  const settings = listed.map((entry): [string, string] => {
    const [key = '', ...value] = entry.split('\n');
    return [key, value.length > 0 ? value.join('\n') : 'true'];
  });
  const settingNamed = (name: string) => settings.find(([key]) => key === name)?.[1];
  // Older versions of git name the remote of a partial clone in this way.
  const older = settingNamed('extensions.partialclone');
  if (older) settings.push([`remote.${older}.promisor`, 'true']);
  const isPartial = settings.some(([key]) => key.endsWith('.promisor'));
  return {
    commonDir,
    objectFormat,
    origin: settingNamed('remote.origin.url')?.replace(/(?<=:\/\/)[^/]*@/, ''),
    fetchSettings: isPartial ? settings.filter(([key]) => REACHES_REMOTE.test(key)) : [],
  };
}

export interface PrivateRepository {
  /** Holds the work tree and, beside it, the repository. */
  folder: string;
  gitDir: string;
  git: Git;
}

/**
 * An empty work tree with a repository of its own, which has none of the clone's refs, stash, hooks, sparse patterns or
 * settings, and of which the clone knows nothing. It reads the clone's objects. With `savesObjects`, new ones go there
 * too, so that its commits outlive it; otherwise nothing is ever written to the clone.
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
    // A link, since the clone may be deepened later.
    await symlink(shallow, join(gitDir, 'shallow'));
    // Without the clone's refs, most of its objects would look unused from here. This makes git refuse to remove any.
    await appendFile(join(gitDir, 'config'), '[extensions]\n\tpreciousObjects = true\n');
  } else {
    await mkdir(join(gitDir, 'objects/info'), { recursive: true });
    await writeFile(join(gitDir, 'objects/info/alternates'), `${objects}\n`);
    if (existsSync(shallow)) await copyFile(shallow, join(gitDir, 'shallow'));
  }
  return { folder, gitDir, git };
}
