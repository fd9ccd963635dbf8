import { z } from 'zod';

/** Something other than a host that the sandbox denied a command: a hidden path, or use beyond a resource limit. */
export const Denial = z.object({
  kind: z.enum(['path', 'memory', 'processes', 'disk', 'disk-full']),
  /** The path as `allow.paths` would name it, or the limit as the configuration gives it. */
  value: z.string().max(300),
});
export type Denial = z.infer<typeof Denial>;

const MAX_PATHS = 10;

/** Merges lists without duplicates, with the limits first and at most `MAX_PATHS` paths. */
export function mergeDenials(...lists: (Denial[] | undefined)[]): Denial[] {
  const all = lists.flatMap((list) => list ?? []);
  const distinct = [...new Map(all.map((denial) => [`${denial.kind} ${denial.value}`, denial])).values()];
  const paths = distinct.filter(({ kind }) => kind === 'path');
  return [...distinct.filter(({ kind }) => kind !== 'path'), ...paths.slice(0, MAX_PATHS)];
}

/** One sentence for each limit, and one for all paths. Each names the setting to change. */
export function describeDenials(denials: Denial[], quote: (text: string) => string = (text) => text): string[] {
  const paths = denials.filter(({ kind }) => kind === 'path').map(({ value }) => quote(value));
  const limits = denials.flatMap(({ kind, value }) => {
    if (kind === 'path') return [];
    if (kind === 'disk-full') {
      return 'The sandbox stopped a command because the disk was nearly full. Free some space, or lower `limits.disk`.';
    }
    return `The sandbox stopped a command at its ${kind} limit of ${quote(value)}; the \`limits.${kind}\` setting raises it.`;
  });
  const hidden = `The sandbox hides ${paths.join(', ')}; the \`allow.paths\` setting shows a path.`;
  return paths.length > 0 ? [...limits, hidden] : limits;
}
