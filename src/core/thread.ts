import { z } from 'zod';

/**
 * The address of an issue or a pull request. A number alone is not enough: a forge may count the two apart, and then an
 * issue and its pull request often have the same number.
 */
export const Thread = z.object({ kind: z.enum(['issue', 'pull']), number: z.int() });
export type Thread = z.infer<typeof Thread>;

export const issueThread = (number: number): Thread => ({ kind: 'issue', number });
export const pullThread = (number: number): Thread => ({ kind: 'pull', number });

/** Only the address of an issue or pull request, for where it is stored or passed on. */
export const threadOf = ({ kind, number }: Thread): Thread => ({ kind, number });

export const isSameThread = (a: Thread, b: Thread): boolean => a.kind === b.kind && a.number === b.number;
