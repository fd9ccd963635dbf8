import { existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import type { ShellOptions } from './contract.js';
import { credentialStores, gitSettingsFiles } from './git-settings.js';
import { boundSockets, hiddenPlaces } from './hidden-places.js';
import { shadowingPlaces } from './outside.js';
import { contains, homeOf, realLocation, realLocations, searchPathOf } from './paths.js';

const LINUX = process.platform === 'linux';

/** Real locations, resolved once, so that no command can redirect a rule by planting a symlink. */
export interface FileRules {
  root: string;
  /** The root, the scratch folder and the caches. */
  own: string[];
  /** `/tmp`, unless it cannot be shared safely. */
  shared: string[];
  readOnly: string[];
  hidden: string[];
  gitSettings: string[];
}

export function fileRules(options: ShellOptions, folders: string[], programs: string[]): FileRules {
  const root = realLocation(options.root);
  const own = [root, ...folders];
  const tmp = realLocation('/tmp');
  const { environment } = options;
  const gitSettings = gitSettingsFiles(environment, [join(root, '.git'), ...options.readOnly]);
  const hidden = realLocations(options.hidden);
  const allHidden = [
    ...hidden,
    ...hiddenPlaces(environment),
    ...realLocations(credentialStores(environment, gitSettings)),
  ];

  // What runs outside the sandbox afterwards. All but /tmp is read-only anyway, yet any of these may lie there.
  const runLater = realLocations([
    dirname(fileURLToPath(import.meta.url)),
    homeOf(environment),
    environment.RUNNER_TOOL_CACHE,
    environment.RUNNER_WORKSPACE && join(environment.RUNNER_WORKSPACE, '../_actions'),
    ...searchPathOf(environment),
  ]).filter((path) => existsSync(path) && path !== tmp && ![root, ...hidden].some((folder) => contains(folder, path)));

  // git runs the programs that its settings name. A read-only path is shown, so a hidden one must not be listed.
  const exposed = gitSettings.filter(
    (file) =>
      contains(root, file) ||
      (contains(tmp, file) && existsSync(file) && !allHidden.some((place) => contains(place, file))),
  );
  const covered = (file: string) =>
    realLocations([...options.readOnly, ...runLater]).some((path) => contains(path, file) && !contains(path, root));

  const readOnly = realLocations([
    ...options.readOnly,
    ...programs,
    ...runLater,
    ...exposed.filter((file) => !covered(file)),
    ...shadowingPlaces(root, environment),
  ]);
  // Seatbelt cannot keep a folder writable inside a read-only one inside a writable one.
  const nested = readOnly.some((path) => contains(tmp, path) && own.some((folder) => contains(path, folder)));
  const shared = nested && !LINUX ? [] : [tmp];
  return { root, own, shared, readOnly, hidden: allHidden, gitSettings };
}

/** The rules as they apply at this moment. `proxySockets` are the runtime's own way out. */
export function filesystemConfig(rules: FileRules, proxySockets: string[]): SandboxRuntimeConfig['filesystem'] {
  const { own, shared } = rules;
  const absent = absentReadOnly(rules);
  const readOnly = [...rules.readOnly.filter((path) => !absent.includes(path)), ...proxySockets];
  const sockets = boundSockets().filter((path) => ![...own, ...proxySockets].some((folder) => contains(folder, path)));

  // A write denial covers all beneath it, so a folder around the root is hidden and shown again, which leaves
  // it read-only. The root is then hidden and shown again in its turn, which leaves it writable.
  const around = readOnly.filter((path) => own.some((folder) => folder !== path && contains(path, folder)));
  const remounted = around.filter((path) => [...shared, ...rules.hidden].some((folder) => contains(folder, path)));
  const reopened = own.filter((folder) => remounted.some((path) => contains(path, folder)));
  const denied = [...rules.hidden, ...sockets, ...remounted, ...reopened];
  const isDenied = (path: string) => denied.some((folder) => contains(folder, path));

  return {
    allowWrite: literally([...shared, ...own]),
    denyWrite: literally(readOnly.filter((path) => !around.includes(path))),
    denyRead: literally(denied.filter(needsMount)),
    allowRead: literally([...own, ...readOnly].filter((path) => isDenied(path) && !rules.hidden.includes(path))),
  };
}

/**
 * Bubblewrap mounts nothing over what is not there, but the runtime takes a third of a command's start to find that out.
 * Seatbelt's rules hold for a path that appears later, so it gets them all.
 */
function needsMount(path: string): boolean {
  try {
    return !LINUX || lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // What cannot be inspected may well be there.
    return true;
  }
}

/** Otherwise a folder named `[id]` would be read as a pattern. */
function literally(paths: string[]): { path: string; literal: true }[] {
  return [...new Set(paths)].map((path) => ({ path, literal: true }));
}

/** Read-only paths in the checkout that do not exist. Bubblewrap could guard them only by putting a file there. */
export function absentReadOnly({ root, readOnly }: FileRules): string[] {
  return LINUX ? readOnly.filter((path) => contains(root, path) && !existsSync(path)) : [];
}

/** Takes away what a command made at such a path, or the symlink by which it made the path exist. */
export function removePlanted(root: string, path: string): void {
  if (!existsSync(path) && !isLink(path)) return;
  let reached = root;
  for (const name of relative(root, path).split('/')) {
    reached = join(reached, name);
    if (isLink(reached)) break;
  }
  rmSync(reached, { recursive: true, force: true });
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}
