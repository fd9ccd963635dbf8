// Picks a branch name that git can create. git stores names like paths, so `fix` and `fix/1` cannot both exist. Case is
// ignored, because names that differ only in case clash in a clone on macOS or Windows.

const isInside = (name: string, folder: string): boolean => name.toLowerCase().startsWith(`${folder.toLowerCase()}/`);

/** Whether another branch has the name of one of this name's folders, or uses this name as a folder. */
export function isBlocked(name: string, existing: string[]): boolean {
  return existing.some((other) => isInside(name, other) || isInside(other, name));
}

/** Replaces each slash that follows an existing branch's name with a hyphen. */
function withoutBlockedFolders(name: string, existing: string[]): string {
  const blocker = existing.find((other) => isInside(name, other));
  if (!blocker) return name;
  return withoutBlockedFolders(`${name.slice(0, blocker.length)}-${name.slice(blocker.length + 1)}`, existing);
}

/**
 * The wanted name, or the nearest one that is free. A name that loses its first folder moves into one of
 * `wakingFolders`, because the calling workflow hears of CI's results only for branches in those.
 */
export function freeBranchName(wanted: string, existing: string[], wakingFolders: string[] = []): string {
  const flat = withoutBlockedFolders(wanted, existing);
  const isFreeFolder = (folder: string): boolean => !existing.some((other) => isInside(`${folder}/`, other));
  const folder = flat.split('/')[0] !== wanted.split('/')[0] && wakingFolders.find(isFreeFolder);
  const stem = folder ? withoutBlockedFolders(`${folder}/${flat}`, existing) : flat;
  for (let tries = 1; ; tries++) {
    const name = tries === 1 ? stem : `${stem}-${tries}`;
    if (!existing.some((other) => isInside(`${other}/`, name))) return name;
  }
}
