import { join } from 'node:path';
import { forbiddenBy } from '../core/config/paths.js';
import type { Change, Order } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { commandName, type Phrase, phrase } from '../core/wording.js';
import type { Fault } from '../workspace/history/fault.js';
import { inspectCommits } from '../workspace/history/inspect.js';
import { scanCommits } from '../workspace/history/secrets.js';
import type { AnyContext } from './context.js';

/** Whether a change's commits are fit to leave a job, and what a person is handed when they are not. */

type Span = Pick<Change, 'start' | 'base' | 'head'>;

/** The files that the approved plan names. A protected one among them may be committed and validated, but not pushed. */
export function plannedFiles({ contract }: Pick<Order, 'contract'>): string[] {
  return contract?.plan.tasks.flatMap(({ files }) => files) ?? [];
}

export function unfitIn({ workspace, route }: AnyContext, span: Span, planned: string[]): Promise<Fault | undefined> {
  const { config } = route;
  const range = { head: span.head, known: [span.start, span.base] };
  return inspectCommits(workspace.repository.git, range, { config, isForbidden: forbiddenBy(config, planned) });
}

/** The newest of the commits that may be uploaded, since artifacts of a public repository are public. */
export async function beforeAnySecret({ workspace, route, progress }: AnyContext, span: Span): Promise<string> {
  for (let { head } = span; ; ) {
    const fault = await scanCommits(workspace.repository.git, { head, known: [span.start, span.base] }, route.config);
    if (!fault) return head;
    progress.warn(`${fault.cause} That commit and those after it are not kept.`);
    head = fault.commit.parents[0] ?? span.start;
  }
}

/** Stores the change as one patch, and says how to apply it. One that may hold a secret is never stored. */
export async function keepPatch({ workspace, store, route }: AnyContext, { start, base, head }: Span): Promise<Phrase> {
  const { git } = workspace.repository;
  if (await scanCommits(git, { head, known: [start, base] }, route.config)) {
    return 'No patch is offered, since it could expose a secret.';
  }
  const file = join(workspace.folder, 'change.patch');
  const exact = ['--patch', '--binary', '--no-ext-diff', '--no-textconv', '--no-relative', '--ignore-submodules=none'];
  await git.run(['diff-tree', '-r', ...exact, `--output=${file}`, start, head]);
  const stored = await store.put('change.patch', file).catch(() => undefined);
  if (!stored) return phrase`The patch could not be stored; ${commandName('continue')} tries again.`;
  const where = store.locate(stored);
  const apply = `on a checkout of \`${start.slice(0, 7)}\``;
  return /^https?:/.test(where)
    ? `To take the change yourself, download and unzip ${where} and read it, then run \`git apply --index change.patch\` ${apply}.`
    : `To take the change yourself, read \`${where}\`, and give it to \`git apply --index\` ${apply}.`;
}

/** Stops unless the commits are fit, with the cause and the patch. */
export async function requireFit(
  context: AnyContext,
  span: Span,
  terms: { planned: string[]; otherwise: Phrase },
): Promise<void> {
  const fault = await unfitIn(context, span, terms.planned);
  if (!fault) return;
  throw new Stop(
    'checks',
    `${fault.cause} Nothing was pushed.`,
    phrase`${await keepPatch(context, span)} ${terms.otherwise}`,
  );
}
