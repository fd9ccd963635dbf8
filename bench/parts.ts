import type { Part } from './figure.ts';

/** In the order of the tables' rows. Each is loaded only when it runs. */
export const PARTS: Record<string, () => Promise<Part>> = {
  size: () => import('./size/index.ts'),
  peer: () => import('./peer/index.ts'),
  responses: () => import('./responses/index.ts'),
  lenses: () => import('./lenses/index.ts'),
  budget: () => import('./budget/index.ts'),
  sandbox: () => import('./sandbox/index.ts'),
  requests: () => import('./requests/index.ts'),
  jobs: () => import('./jobs/index.ts'),
  time: () => import('./time/index.ts'),
  files: () => import('./files/index.ts'),
  comments: () => import('./comments/index.ts'),
  diff: () => import('./diff/index.ts'),
  log: () => import('./log/index.ts'),
  crowd: () => import('./crowd/index.ts'),
};
