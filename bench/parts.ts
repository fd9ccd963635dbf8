import type { Part } from './figure.ts';

/** In the order of the tables' rows. Each is loaded only when it runs. */
export const PARTS: Record<string, () => Promise<Part>> = {
  size: () => import('./size/index.ts'),
};
