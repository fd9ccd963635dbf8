import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/stacks/*.stack.ts'],
    setupFiles: ['test/support/setup.ts'],
    maxWorkers: 2,
    testTimeout: 600_000,
  },
});
