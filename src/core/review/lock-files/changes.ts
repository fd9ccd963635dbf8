// Describes what changed between two versions of a lock file, one line for each package. Changes that deserve a look
// come first.

import type { LockedPackage } from './readers.js';

interface Change {
  notable: boolean;
  text: string;
}

const label = ({ name, version }: LockedPackage): string => `${name} ${version}`.trim();
const sourceOf = ({ source }: LockedPackage): string => source || 'the default source';

/** The source with the version masked in its file name, since every update changes that. */
function originOf({ source, version }: LockedPackage): string {
  // The host is left as it is, or a version could be chosen to hide a change in it.
  return version ? source.replace(/[^/]*$/, (file) => file.replaceAll(version, '<version>')) : source;
}

/** One entry for each name, version and source, since a package may be installed in several places. */
function byName(packages: LockedPackage[]): Map<string, LockedPackage[]> {
  const groups = new Map<string, LockedPackage[]>();
  for (const locked of packages) {
    const group = groups.get(locked.name) ?? [];
    const same = group.find(({ version, source }) => version === locked.version && source === locked.source);
    if (same) {
      same.checksums = [...same.checksums, ...locked.checksums];
      same.runsScript ||= locked.runsScript;
    } else group.push({ ...locked });
    groups.set(locked.name, group);
  }
  return groups;
}

function checksumNote(before: LockedPackage, after: LockedPackage): string | undefined {
  const [was, now] = [new Set(before.checksums), new Set(after.checksums)];
  if (was.size > 0 && now.size === 0) return 'no longer has a checksum';
  if (before.version !== after.version) return undefined;
  const [gone, added] = [[...was].filter((sum) => !now.has(sum)), [...now].filter((sum) => !was.has(sum))];
  if (gone.length > 0 && added.length > 0)
    return `integrity changed under the same version (checksum was ${gone[0]}, is now ${added[0]})`;
  if (added.length > 0) return `checksums added under the same version (${added.length}, beside ${was.size})`;
  return gone.length > 0 ? `checksums removed under the same version (${gone.length} of ${was.size})` : undefined;
}

function describeUpdate(before: LockedPackage, after: LockedPackage): Change[] {
  const moved = before.source !== after.source && originOf(before) !== originOf(after);
  const notes = [
    moved && `source changed from ${sourceOf(before)} to ${sourceOf(after)}`,
    checksumNote(before, after),
    after.runsScript && !before.runsScript && 'now runs a script on install',
  ].filter(Boolean);
  const isUpdate = before.version !== after.version;
  if (!isUpdate && notes.length === 0) return [];
  const what = isUpdate ? `${label(before)} -> ${after.version}` : label(after);
  return [{ notable: notes.length > 0, text: [`changed ${what}`, ...notes].join('; ') }];
}

function added(locked: LockedPackage): Change {
  const from = locked.source && ` from ${locked.source}`;
  const notes = [locked.runsScript && 'runs a script on install'].filter(Boolean);
  return { notable: notes.length > 0, text: [`added ${label(locked)}${from}`, ...notes].join('; ') };
}

function changesOfPackage(before: LockedPackage[], after: LockedPackage[]): Change[] {
  const [unmatchedBefore, unmatchedAfter] = [new Set(before), new Set(after)];
  const changes: Change[] = [];
  const pairings: ((old: LockedPackage, now: LockedPackage) => boolean)[] = [
    (old, now) => old.version === now.version && old.source === now.source,
    (old, now) => old.version === now.version,
    (old, now) => old.version.split('.')[0] === now.version.split('.')[0],
    () => true,
  ];
  for (const isPair of pairings) {
    for (const now of unmatchedAfter) {
      const old = [...unmatchedBefore].find((one) => isPair(one, now));
      if (!old) continue;
      unmatchedBefore.delete(old);
      unmatchedAfter.delete(now);
      changes.push(...describeUpdate(old, now));
    }
  }
  const removed = [...unmatchedBefore].map((old) => ({ notable: false, text: `removed ${label(old)}` }));
  return [...changes, ...[...unmatchedAfter].map(added), ...removed];
}

export function lockChanges(before: LockedPackage[], after: LockedPackage[]): string[] {
  const [was, now] = [byName(before), byName(after)];
  return [...new Set([...now.keys(), ...was.keys()])]
    .flatMap((name) => changesOfPackage(was.get(name) ?? [], now.get(name) ?? []))
    .sort((a, b) => Number(b.notable) - Number(a.notable))
    .map(({ text }) => text.replace(/\s+/g, ' '));
}
