// `fix-issue stats`. It needs no model key, and writes nothing to the forge or the clone.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Stats } from '../core/stats/totals.js';
import { forgeSource } from '../features/stats/forge-source.js';
import { gatherStats } from '../features/stats/index.js';
import { localSource } from '../features/stats/local-source.js';
import { type StatsView, statsReport } from '../render/stats.js';
import { withLifetime } from '../stages/lifetime.js';
import { formatReference } from '../text/issue/references.js';
import { unlessCancelled } from '../workspace/commands/cancellation.js';
import { type CliContext, type ContextOptions, findStateFolder, readContext, requireClone } from './project/context.js';
import { openProject } from './project/index.js';
import type { Terminal } from './terminal/index.js';

export interface StatsRequest extends ContextOptions {
  /** In milliseconds. */
  since?: number;
  local?: boolean;
  markdown?: boolean;
  json?: boolean;
}

interface Report {
  stats: Stats;
  view: Omit<StatsView, 'since' | 'columns'>;
}

async function readLocal(context: CliContext, since: number | undefined): Promise<Report> {
  const git = requireClone(context);
  const source = localSource(git, join(await findStateFolder(git), 'work'));
  return {
    stats: await gatherStats(source, since),
    view: { scope: 'this clone', pullRequest: 'branch', nameOf: ({ number }) => `work ${number}` },
  };
}

async function readHosted(terminal: Terminal, context: CliContext, since: number | undefined): Promise<Report> {
  const otherwise = "For this clone's local work, add `--local`.";
  const { note, warn } = terminal.progress;
  return withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    const waiting = { signal, note: warn };
    const { forge, git, remote } = await openProject({ ...context, waiting }, context.remote, {
      writes: false,
      otherwise,
    });
    const report = (line: string): void => {
      signal.throwIfAborted();
      note(line);
    };
    const scratch = git.inFolder(mkdtempSync(join(folder, 'history-')));
    const source = await forgeSource({ forge, remote, scratch }, report);
    terminal.heading(`reading the work in ${source.repository}`);
    return {
      stats: await unlessCancelled(signal, gatherStats(source, since)),
      view: {
        scope: source.repository,
        pullRequest: forge.wording.pullRequest,
        nameOf: (thread) => formatReference(forge.syntax, thread),
      },
    };
  });
}

const isoTime = (milliseconds: number): string => new Date(milliseconds).toISOString();

function toJson({ cost, stops, work, ...stats }: Stats, since: number | undefined): object {
  return {
    since: since === undefined ? null : isoTime(since),
    cost: cost.value,
    costKnown: { known: cost.known, of: cost.of },
    ...stats,
    stops: stops.map(({ cause, count }) => ({ cause, count })),
    work: work.map(({ date, stop, hadPlan, assumedCost, isUnsettled, hasAllFindings, findings, ...result }) => ({
      ...result,
      date: date === null ? null : isoTime(date * 1000),
      stop: stop ?? null,
    })),
    error: null,
  };
}

export async function stats(terminal: Terminal, request: StatsRequest): Promise<void> {
  const { since, local, markdown, json } = request;
  const context = await readContext(request);
  if (!local && context.clone && context.remotes.length === 0)
    terminal.progress.note('There is no GitHub or GitLab remote here, so only local work is counted.');
  const isLocal = local || context.remotes.length === 0;
  const { stats, view } = await (isLocal ? readLocal(context, since) : readHosted(terminal, context, since));
  if (json) terminal.print(toJson(stats, since));
  else if (markdown) terminal.line(statsReport(stats, { ...view, since }));
  else terminal.show(statsReport(stats, { ...view, since, columns: terminal.width }));
}
