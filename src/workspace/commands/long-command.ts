const FIRST_NOTES_SECONDS = [10, 30];

/** Such as `45s` or `3m 20s`. */
export function formatSeconds(seconds: number): string {
  const [minutes, rest] = [Math.floor(Math.round(seconds) / 60), Math.round(seconds) % 60];
  return [minutes > 0 && `${minutes}m`, (rest > 0 || minutes === 0) && `${rest}s`].filter(Boolean).join(' ');
}

/**
 * Awaits a command. If it takes long, says that it is running: twice early on, and then once a minute. `label` must hold
 * no text from a model, since these lines are shown at once, even where a vulnerability would become public.
 */
export async function withProgressNotes<T>(
  label: string,
  note: (line: string) => void,
  running: Promise<T>,
): Promise<T> {
  const started = performance.now();
  let timer: NodeJS.Timeout | undefined;
  let noted = 0;
  const scheduleNote = (): void => {
    const next = FIRST_NOTES_SECONDS.find((seconds) => seconds > noted) ?? (Math.floor(noted / 60) + 1) * 60;
    timer = setTimeout(
      () => {
        noted = next;
        note(`${label} is still running after ${formatSeconds(noted)}`);
        scheduleNote();
      },
      (next - noted) * 1000,
    );
  };
  scheduleNote();
  try {
    return await running;
  } finally {
    clearTimeout(timer);
    if (noted > 0) note(`${label} took ${formatSeconds((performance.now() - started) / 1000)}`);
  }
}
