import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import type { CandidateIssue, IntakeRecord } from '../../core/intake/rules.js';
import { Stop } from '../../core/stop.js';
import type { Issue } from '../../forge/threads.js';
import { type FoundIssue, type IssueSearch, requireTracker } from '../../forge/tracker.js';
import { formatReference, type IssueReference, referencesIn } from '../../text/issue/references.js';

const MAX_REFERENCES = 8;
const MAX_DEPENDENCIES = 20;
const MAX_EXTRA_RESULTS = 4;

/**
 * Collects the issues that a triage may name as duplicates or blockers, each freshly read from the forge. `texts` is
 * the visible text of the issue's body and then of its comments. `searched` is false if a search failed.
 */
export async function gatherCandidates(
  { forge, progress }: Services,
  input: { issue: Issue; texts: string[]; earlier: IntakeRecord | undefined; config: Config },
): Promise<{ candidates: CandidateIssue[]; searched: boolean }> {
  const { issue, texts, earlier, config } = input;
  const ownRepository = (await forge.readRepository()).name;
  const tracker = requireTracker(forge);
  const idOf = (reference: IssueReference): string => formatReference(forge.syntax, reference, ownRepository);
  const candidates = new Map<string, CandidateIssue>();
  let searched = true;

  async function add(source: CandidateIssue['from'][number], issues: FoundIssue[]): Promise<void> {
    for (const found of issues) {
      const id = idOf(found);
      const isOwnRepository = found.repository.toLowerCase() === ownRepository.toLowerCase();
      if (id === idOf(issue)) continue;
      // A personal token may see private issues that this issue's readers may not.
      const readable = !found.confidential && (isOwnRepository || (await tracker.isPublic(found.repository)));
      if (!readable && source === 'text') continue;
      const { title, body } = readable ? found : { title: '(private)', body: '' };
      const from = [...new Set([...(candidates.get(id)?.from ?? []), source])];
      candidates.set(id, {
        id,
        number: isOwnRepository ? found.number : null,
        title,
        body,
        open: found.open,
        isPull: found.kind === 'pull',
        from,
      });
    }
  }

  function warnAndSkip(error: unknown): [] {
    if (!(error instanceof Stop) || error.reason === 'cancelled') throw error;
    progress.warn(error.message);
    return [];
  }

  async function search(where: Omit<IssueSearch, 'text'>, limit?: number): Promise<void> {
    const found = await tracker.searchIssues({ text: `${issue.title} ${texts[0]}`, ...where }).catch((error) => {
      searched = false;
      return warnAndSkip(error);
    });
    await add('search', found.slice(0, limit));
  }

  async function lookUp(source: 'text' | 'earlier', text: string[]): Promise<void> {
    const references = text.flatMap((one) => referencesIn(one, forge.syntax).issues);
    const distinct = new Map(references.map((reference) => [idOf(reference), reference]));
    const limit = source === 'text' ? MAX_REFERENCES : undefined;
    for (const [id, reference] of [...distinct].slice(0, limit)) {
      const asFiler = id === earlier?.filed;
      await add(
        source,
        await tracker
          .findIssue(reference, reference.repository, { asFiler })
          .then((found) => (found ? [found] : []), warnAndSkip),
      );
    }
  }

  await add(
    'dependency',
    ((await tracker.listBlockers?.(issue.number)) ?? []).sort((a, b) => +b.open - +a.open).slice(0, MAX_DEPENDENCIES),
  );
  await lookUp('earlier', [...(earlier?.blockers ?? []).map(({ id }) => id), earlier?.filed ?? '']);
  // After the body, take the newest comments first, since they are why a triage is repeated.
  await lookUp('text', [texts[0] ?? '', ...texts.slice(1).reverse()]);
  await search({});
  await search({ pulls: true, onlyOpen: true }, MAX_EXTRA_RESULTS);
  // Search only public repositories. Private results could not be shown, and would reveal which words occur there.
  for (const repository of config.triage.upstream)
    if (await tracker.isPublic(repository)) await search({ repository }, MAX_EXTRA_RESULTS);
  return { candidates: [...candidates.values()], searched };
}
