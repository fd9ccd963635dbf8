// A backtest's flags, and the context that its parts share.
import type { Config } from '../../core/config/config.js';
import type { CliContext } from '../project/context.js';
import type { Terminal } from '../terminal/index.js';
import type { VariantSettings } from './names.js';
import type { BacktestStore } from './store.js';

export interface BacktestRequest {
  cwd: string;
  product: string;
  environment: NodeJS.ProcessEnv;
  list?: boolean;
  review?: boolean;
  budget?: number;
  caseBudget?: number;
  cases?: number;
  case?: string[];
  from?: string;
  test?: string;
  setup?: string;
  timeout?: string;
  recheck?: boolean;
  config?: string;
  compare?: string;
  sweBench?: string;
  predictions?: string;
  state?: string;
  sandbox?: Config['sandbox'];
  json?: boolean;
}

/** A configuration under test. `--compare` adds a second. */
export interface Variant extends VariantSettings {
  name: string;
}

export interface BacktestContext {
  terminal: Terminal;
  request: BacktestRequest;
  cli: CliContext;
  store: BacktestStore;
  /** The first one's setup and checks are used to verify and grade, so that both face the same tests. */
  variants: [Variant, ...Variant[]];
  /** A private temporary folder. */
  folder: string;
  signal: AbortSignal;
}
