// The lines that `doctor` reports, and helpers to build them.

import { remedyOf, type StopRecord } from '../../core/stop.js';
import { GITHUB_WORDING, type Phrase, toText, type Wording, withoutResuming } from '../../core/wording.js';

export const DOCTOR_PARTS = ['settings', 'checks'] as const;
export type DoctorPart = (typeof DOCTOR_PARTS)[number];

/**
 * One result of `doctor`. A `warning` costs a click or some time, and a `fault` would end the work. What could not be
 * checked is `unknown`, never `ok`.
 */
export interface DoctorLine {
  topic: string;
  state: 'ok' | 'warning' | 'fault' | 'unknown';
  message: string;
  /** The remedy. `--json` prints it under this key. */
  mend: string;
  detail?: string | undefined;
}

/** Runs one group of checks and reports its lines. A `Stop` is reported as a fault under `topic`. */
export type Attempt = (topic: string, check: () => DoctorLine[] | Promise<DoctorLine[]>) => Promise<void>;

type LineBuilders = Record<DoctorLine['state'], (message: string, remedy?: Phrase) => DoctorLine> & {
  stopped(stop: StopRecord): DoctorLine;
};

/** Returns a function for each state, which builds a line about this topic. */
export function linesAbout(topic: string, wording: Wording = GITHUB_WORDING): LineBuilders {
  // Use the forge's wording even at a terminal, since `doctor` is about runs there. No run has begun, so the remedy
  // must not say how to resume one.
  const builder =
    (state: DoctorLine['state']) =>
    (message: string, remedy: Phrase = ''): DoctorLine => ({
      topic,
      state,
      message,
      mend: toText(withoutResuming(remedy), wording),
    });
  return {
    ok: builder('ok'),
    warning: builder('warning'),
    fault: builder('fault'),
    unknown: builder('unknown'),
    stopped: (stop) => ({ ...builder('fault')(stop.message, remedyOf(stop)), detail: stop.detail }),
  };
}

export const isFault = ({ state }: DoctorLine): boolean => state === 'fault';

/** The problems, or the `ok` line if there are none. */
export const problemsOr = (problems: DoctorLine[], ok: DoctorLine): DoctorLine[] =>
  problems.length > 0 ? problems : [ok];

export const codeList = (names: string[]): string => names.map((name) => `\`${name}\``).join(', ');
