import type { StopRecord } from '../../core/stop.js';

export const PARTS = ['settings', 'checks'] as const;
export type Part = (typeof PARTS)[number];

/** One line of `doctor`. A warning costs a click or some time, and a fault ends the work. Unknown is never a tick. */
export interface Line {
  topic: string;
  state: 'ok' | 'warning' | 'fault' | 'unknown';
  message: string;
  mend: string;
  detail?: string | undefined;
}

type Verdicts = Record<Line['state'], (message: string, mend?: string) => Line> & {
  stopped(stop: StopRecord): Line;
};

export function about(topic: string): Verdicts {
  const saying =
    (state: Line['state']) =>
    (message: string, mend = ''): Line => ({ topic, state, message, mend });
  return {
    ok: saying('ok'),
    warning: saying('warning'),
    fault: saying('fault'),
    unknown: saying('unknown'),
    // A stop's advice goes on to say how to resume the work, and there is none yet.
    stopped: ({ message, mend, detail }) => ({
      ...saying('fault')(message, mend.replace(/(?:, t|\. T)hen comment `\/fix-issue[^`]*`\.$/, '.')),
      detail,
    }),
  };
}

export const isFault = ({ state }: Line): boolean => state === 'fault';

export const orElse = (lines: Line[], tick: Line): Line[] => (lines.length > 0 ? lines : [tick]);

export const quoted = (names: string[]): string => names.map((name) => `\`${name}\``).join(', ');
