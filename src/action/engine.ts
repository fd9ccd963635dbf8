import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { setFlagsFromString } from 'node:v8';
import { config } from 'zod';

/** An action takes no Node options, and the defaults suit a server. It lives briefly, or else mostly waits. */

/** Optimising the HTTP parser, which is WebAssembly, takes more memory than all our code. */
const FOR_ALL = ['--no-wasm-dynamic-tiering', '--no-wasm-tier-up'];
/** For the actions that share the machine with the repository's builds and tests, for as long as those take. */
const SMALL_HEAP = ['--optimize-for-size', '--semi-space-growth-factor=1', '--max-lazy'];
const BESIDE_BUILDS = ['implement', 'validate', 'run'];

/** These take some 15 MB, which only a long computation repays, such as reading a huge log. */
const COMPILERS = ['turbofan', 'maglev', 'sparkplug'];
const LONG_COMPUTATION_MICROSECONDS = 2_000_000;
const WATCH_MS = 250;

/** Once a flag has changed, Node compiles its own modules afresh. So those that are sure to be needed come first. */
const NODES_OWN = ['child_process', 'crypto', 'fs/promises', 'http', 'https', 'net', 'os', 'tls', 'zlib'];

const FIRST_REQUEST = 'undici:request:create';

function setFlags(flags: string[]): void {
  for (const flag of flags) setFlagsFromString(flag);
}

function atFirstRequest(act: () => void): void {
  const once = (): void => {
    unsubscribe(FIRST_REQUEST, once);
    act();
  };
  subscribe(FIRST_REQUEST, once);
}

function keepSmall(): void {
  for (const name of NODES_OWN) process.getBuiltinModule(name);
  // Loads `fetch`.
  void Response;
  setFlags([...FOR_ALL, ...SMALL_HEAP, ...COMPILERS.map((name) => `--no-${name}`)]);
  const watch = setInterval(() => {
    if (process.cpuUsage().user < LONG_COMPUTATION_MICROSECONDS) return;
    clearInterval(watch);
    setFlags(COMPILERS.map((name) => `--${name}`));
  }, WATCH_MS).unref();
}

/** To be called before any schema is made. */
export function tuneEngine(action: string): void {
  // Few schemas are used often enough to repay the code that zod would compile for them.
  config({ jitless: true });
  if (BESIDE_BUILDS.includes(action)) keepSmall();
  else atFirstRequest(() => setFlags(FOR_ALL));
}
