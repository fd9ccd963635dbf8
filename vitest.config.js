import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.js';

export default defineConfig({
  logLevel: 'error',
  // By default packages load their development builds. The Markdown parser's is slower, and is not the one that ships.
  ssr: { resolve: { conditions: ['node', 'production'] } },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['test/support/setup.ts'],
    // One more than two cores, since tests wait for processes and sockets. Each worker costs some 15 seconds to warm up.
    maxWorkers: Math.max(3, availableParallelism()),
    sequence: { sequencer: LongestFirst },
    // Loading GitHub's API description takes seconds, so the files of one worker share their imports.
    isolate: false,
    // Spares optimising the HTTP parser's WebAssembly, and frequent small collections. `--no-opt` slows the text tests.
    execArgv: ['--liftoff-only', '--min-semi-space-size=16'],
    // Nothing here speaks TLS, and extra certificates triple the start-up of every Node process.
    env: { NODE_EXTRA_CA_CERTS: '' },
    testTimeout: 240_000,
    hookTimeout: 60_000,
    // GitHub's parser imports JSON in a way that Node cannot load unbundled.
    server: { deps: { inline: ['@actions/workflow-parser'] } },
  },
});
