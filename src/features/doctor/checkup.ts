import { remedyOf, type StopRecord } from '../../core/stop.js';
import { GITHUB_WORDING, type Phrase, toText, withoutResuming } from '../../core/wording.js';

export const PARTS = ['settings', 'checks'] as const;
export type Part = (typeof PARTS)[number];

/** One line of `doctor`. A warning costs a click or some time, and a fault ends the work. Unknown is never a tick. */
export interface Line {
  topic: string;
  state: 'ok' | 'warning' | 'fault' | 'unknown';
  message: string;
  /** The remedy. `--json` prints it under this key. */
  mend: string;
  detail?: string | undefined;
}

type Verdicts = Record<Line['state'], (message: string, remedy?: Phrase) => Line> & {
  stopped(stop: StopRecord): Line;
};

export function about(topic: string): Verdicts {
  // Even at a terminal, `doctor` is about runs on GitHub. None has begun yet, so there is nothing to resume.
  const saying =
    (state: Line['state']) =>
    (message: string, remedy: Phrase = ''): Line => ({
      topic,
      state,
      message,
      mend: toText(withoutResuming(remedy), GITHUB_WORDING),
    });
  return {
    ok: saying('ok'),
    warning: saying('warning'),
    fault: saying('fault'),
    unknown: saying('unknown'),
    stopped: (stop) => ({ ...saying('fault')(stop.message, remedyOf(stop)), detail: stop.detail }),
  };
}

export const isFault = ({ state }: Line): boolean => state === 'fault';

export const orElse = (lines: Line[], tick: Line): Line[] => (lines.length > 0 ? lines : [tick]);

export const quoted = (names: string[]): string => names.map((name) => `\`${name}\``).join(', ');
