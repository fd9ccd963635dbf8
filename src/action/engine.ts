import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { setFlagsFromString } from 'node:v8';
import { config } from 'zod';

/** An action takes no Node options, and the defaults suit a server. It lives briefly, or else mostly waits. */

/** Optimising the HTTP parser, which is WebAssembly, takes more memory than all our code. */
const FOR_ALL = ['--no-wasm-dynamic-tiering', '--no-wasm-tier-up'];
/** For the actions that share the machine with the repository's builds and tests, for as long as those take. */
const SMALL_HEAP = ['--optimize-for-size', '--semi-space-growth-factor=1'];
const BESIDE_BUILDS = ['implement', 'validate', 'run'];

const FIRST_REQUEST = 'undici:request:create';

/** To be called before any schema is made. */
export function tuneEngine(action: string): void {
  // Few schemas are used often enough to repay the code that zod would compile for them.
  config({ jitless: true });

  // Once a flag has changed, Node compiles its own modules afresh. By the first request most are loaded.
  const setFlags = (): void => {
    unsubscribe(FIRST_REQUEST, setFlags);
    for (const flag of BESIDE_BUILDS.includes(action) ? [...FOR_ALL, ...SMALL_HEAP] : FOR_ALL) setFlagsFromString(flag);
  };
  // In the pipeline, `validate` makes none.
  if (action === 'validate') setFlags();
  else subscribe(FIRST_REQUEST, setFlags);
}
