// Decides which of CI's dependency caches a toolchain step restores. Our jobs have `cache-mode: read`, so none is saved.

import { type CiStep, isKnown, type Variables } from '../ci/job.js';

/** These cache unless told not to, also where the sandbox would not use what they restore. */
const CACHE_OFF: Record<string, Variables> = {
  'actions/setup-node': { 'package-manager-cache': 'false' },
  'actions/setup-go': { cache: 'false' },
  'astral-sh/setup-uv': { 'enable-cache': 'false' },
  'oven-sh/setup-bun': { 'no-cache': 'true' },
  'actions-rust-lang/setup-rust-toolchain': { cache: 'false' },
  'gradle/actions/setup-gradle': { 'cache-disabled': 'true' },
  'jdx/mise-action': { cache: 'false' },
  'prefix-dev/setup-pixi': { cache: 'false', 'run-install': 'false' },
  'mlugg/setup-zig': { 'use-cache': 'false' },
};
/** The inputs that turn a cache on, or that go into its key. */
const CACHE_INPUT = /^(cache|enable-cache|cache-dependency-(path|glob)|cache-suffix|prune-cache)$/;

function isRestorable(action: string, { cache = '', ...inputs }: Variables, earlier: CiStep[]): boolean {
  if (action === 'actions/setup-go') return cache !== 'false';
  if (action === 'astral-sh/setup-uv') return inputs['enable-cache'] === 'true';
  if (!/^actions\/setup-(node|python|java)$/.test(action)) return false;
  // The action asks the package manager for its folder, and fails the job if that is not installed yet.
  if (cache === 'pnpm') return earlier.some((step) => 'uses' in step && step.uses.startsWith('pnpm/action-setup@'));
  return ['npm', 'pip', 'maven', 'gradle'].includes(cache);
}

/** CI's own cache inputs, so that the key is the same, or else the inputs that turn caching off. */
export function cacheInputs(action: string, given: Variables, earlier: CiStep[]): Variables {
  const inputs = Object.entries(given).filter(([name]) => CACHE_INPUT.test(name));
  const isKept = isRestorable(action, given, earlier) && inputs.every(([, value]) => isKnown(value));
  return isKept ? Object.fromEntries(inputs) : (CACHE_OFF[action] ?? {});
}
