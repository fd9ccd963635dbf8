// The work's budget. A job reserves an allowance before it starts, and settles it when it reports what it spent.

import { z } from 'zod';
import { giveCommand, type Phrase, phrase } from '../wording.js';

export const PaidJob = z.enum(['plan', 'implement', 'review', 'finalize']);
export type PaidJob = z.infer<typeof PaidJob>;

export const Charge = z.object({
  stage: z.string(),
  /** Null when the stage never reported, so that its whole allowance counts. */
  model: z.string().nullable(),
  /** Who served the model, unless it was Anthropic. */
  provider: z.string().optional(),
  /** The preferred model, if it refused or the account could not use it, and `model` was the fallback. */
  insteadOf: z.string().optional(),
  /** Calls that were in flight when their run died, counted at the most that they could cost. They name no model. */
  cutOff: z.boolean().optional(),
  usd: z.number().min(0),
});
export type Charge = z.infer<typeof Charge>;

/** The stage of the charge for what an adopted pull request had cost under another ledger. */
export const RESTORED_STAGE = 'earlier passes';

export const Account = z.object({
  budget: z.number(),
  charges: z.array(Charge),
  reserved: z.partialRecord(PaidJob, z.number()),
});
export type Account = z.infer<typeof Account>;

/** The share of the remaining budget that each job may use, so that one crashed job cannot use all of it. */
const SHARES: Record<PaidJob, number> = { plan: 0.3, implement: 0.65, review: 0.6, finalize: 0.25 };

const LEAST_USEFUL_BUDGET = 0.25;

export function totalCost(charges: Charge[]): number {
  return charges.reduce((sum, { usd }) => sum + usd, 0);
}

export function remainingBudget(account: Account): number {
  const reserved = Object.values(account.reserved).reduce((sum, usd) => sum + usd, 0);
  return Math.max(0, account.budget - totalCost(account.charges) - reserved);
}

/** Too little is left to be worth starting a job that calls a model. */
export const isExhausted = (account: Account): boolean => remainingBudget(account) < LEAST_USEFUL_BUDGET;

export function reserve(account: Account, job: PaidJob, most = Number.POSITIVE_INFINITY): Account {
  if (job in account.reserved) return account;
  const allowance = Math.min(remainingBudget(account) * SHARES[job], most);
  return { ...account, reserved: { ...account.reserved, [job]: allowance } };
}

/** What was left of the budget when a job reserved this allowance. No other job can spend it until that one ends. */
export function marginOf(job: PaidJob, allowance: number): number {
  return Math.max(0, allowance / SHARES[job] - allowance);
}

/** The name under which a job stores, before the call, that it may spend part of its margin. */
export const marginRecordName = (job: PaidJob, claim: string): string => `margin-${job}-${claim}`;

/** Turns a reservation into charges, once. Without a report, all of it counts as spent. */
export function settle(account: Account, job: PaidJob, reported: Charge[] | undefined): Account {
  const { [job]: allowance, ...reserved } = account.reserved;
  if (allowance === undefined) return account;
  const charges = mergeCharges([...account.charges, ...(reported ?? [{ stage: job, model: null, usd: allowance }])]);
  return { ...account, charges, reserved };
}

/** Adds up the charges for each stage and model. */
export function mergeCharges(charges: Charge[]): Charge[] {
  const merged = new Map<string, Charge>();
  for (const charge of charges) {
    const key = `${charge.stage} ${charge.model} ${charge.provider} ${charge.cutOff ?? false}`;
    const earlier = merged.get(key);
    merged.set(key, { ...earlier, ...charge, usd: (earlier?.usd ?? 0) + charge.usd });
  }
  return [...merged.values()];
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

/** The remedy for a budget that is used up. */
export function raiseBudgetRemedy(budget: number): Phrase {
  return phrase`To go on, ${giveCommand('continue', { budget: Math.ceil(budget * 2) })}.`;
}
