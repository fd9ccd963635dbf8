import { relative, resolve } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../../core/packing.js';
import { FINISHED, noSummary, notKnown, type Run, type RunnerContext, runOf, stopped } from '../runner.js';
import { flatten, type TestPoint } from './points.js';

/**
 * A line of the JSON that our listeners write. They serve runners that cannot write a second report beside the
 * project's own.
 */
const Line = z.union([
  z.object({
    name: z.string(),
    outcome: z.enum(['passed', 'failed', 'skipped']),
    depth: z.number().default(0),
    message: z.string().optional(),
    kind: z.enum(['suite', 'file']).optional(),
    file: z.string().optional(),
    inSetup: z.boolean().optional(),
  }),
  /** A test file's process started, or ended normally. */
  z.object({ process: z.string(), running: z.boolean() }),
  /** The last line, which says whether the runner ended before all tests had run. */
  z.object({ testsLeft: z.boolean() }),
]);

/**
 * Reads the runs recorded in files named `KEY-PID.jsonl`. `whyLeft` is the reason to give if some tests did not run.
 */
export async function readRecorded(context: RunnerContext, key: string, name: string, whyLeft: string): Promise<Run[]> {
  const shortened = (path: string): string => relative(context.folder, resolve(context.folder, path));
  const texts = await context.files.readAll(context.scratch, new RegExp(String.raw`^${key}-\d+\.jsonl$`));
  return texts.map((text) => {
    const points: TestPoint[] = [];
    const running = new Set<string>();
    let finished = noSummary(name);
    for (const json of text.split('\n')) {
      const { data: line } = Line.safeParse(parseJson(json));
      if (!line) continue;
      if ('testsLeft' in line) finished = line.testsLeft ? stopped(whyLeft) : FINISHED;
      else if ('process' in line) running[line.running ? 'add' : 'delete'](line.process);
      else if (line.kind === 'file') points.push({ ...line, name: shortened(line.name) });
      else points.push({ ...line, file: line.file && shortened(line.file) });
    }
    const [unfinished] = running;
    if (unfinished)
      finished = notKnown(`${shortened(unfinished)} crashed or called process.exit, so some tests may not have run`);
    const flattened = flatten(points);
    return { ...runOf(flattened.tests, finished), ...flattened };
  });
}
