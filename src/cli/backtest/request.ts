import type { Config } from '../../core/config/config.js';
import type { Whereabouts } from '../place.js';
import type { Terminal } from '../terminal.js';
import type { Settings } from './names.js';
import type { Shelf } from './shelf.js';

export interface BacktestRequest {
  cwd: string;
  product: string;
  environment: NodeJS.ProcessEnv;
  list?: boolean;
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

/** One of the one or two configurations that are tried. */
export interface Contender extends Settings {
  name: string;
}

/** What every part of a backtest is handed. */
export interface Setting {
  terminal: Terminal;
  request: BacktestRequest;
  where: Whereabouts;
  shelf: Shelf;
  /** The first one's set-up and checks verify and grade, so that both meet the same tests. */
  contenders: [Contender, ...Contender[]];
  /** A private temporary folder. */
  folder: string;
  signal: AbortSignal;
}
