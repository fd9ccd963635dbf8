import type { Contract } from '../core/plan/plan.js';
import type { Forge } from '../forge/forge.js';
import { type Book, marked } from './issue-state.js';
import { readPlan } from './consent.js';

/** The plan that was posted last, whatever became of it. */
export async function earlierContract(forge: Forge, book: Book): Promise<Contract | undefined> {
  const digest = (await marked(forge, book.comments, 'plan')).at(-1)?.fields.digest;
  return digest ? (await readPlan(forge, book, digest)).contract : undefined;
}
