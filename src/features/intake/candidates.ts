import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import type { CandidateIssue, IntakeRecord } from '../../core/intake/rules.js';
import { Stop } from '../../core/stop.js';
import type { Issue } from '../../forge/forge.js';
import type { FoundIssue, IssueSearch } from '../../forge/tracker.js';
import { idOf } from '../../forge/tracker.js';
import { referencesIn } from '../../text/issue/references.js';

const MAX_NAMED = 8;
const MAX_DEPENDENCIES = 20;
const SIDE_RESULTS = 4;

/** Every issue that a triage may point at, each read from the forge just now. `texts` is what people can see. */
export async function gatherCandidates(
  { forge, progress }: Services,
  about: { issue: Issue; texts: string[]; earlier: IntakeRecord | undefined; config: Config },
): Promise<{ candidates: CandidateIssue[]; searched: boolean }> {
  const { issue, texts, earlier, config } = about;
  const home = (await forge.repository()).name;
  const candidates = new Map<string, CandidateIssue>();
  let searched = true;

  async function add(source: CandidateIssue['from'][number], issues: FoundIssue[]): Promise<void> {
    for (const found of issues) {
      const id = idOf(found, home);
      const here = id.startsWith('#');
      if (id === `#${issue.number}`) continue;
      // A person's token sees more than this issue's readers may.
      const readable = here || (await forge.isPublic(found.repository));
      if (!readable && source === 'text') continue;
      const { title, body } = readable ? found : { title: '(private)', body: '' };
      const from = [...new Set([...(candidates.get(id)?.from ?? []), source])];
      candidates.set(id, {
        id,
        number: here ? found.number : null,
        title,
        body,
        open: found.open,
        isPull: found.isPull,
        from,
      });
    }
  }

  function failed(error: unknown): [] {
    if (!(error instanceof Stop) || error.reason === 'cancelled') throw error;
    progress.warn(error.message);
    return [];
  }

  async function search(where: Omit<IssueSearch, 'words'>, most?: number): Promise<void> {
    const found = await forge.searchIssues({ words: `${issue.title} ${texts[0]}`, ...where }).catch((error) => {
      searched = false;
      return failed(error);
    });
    await add('search', found.slice(0, most));
  }

  async function lookUp(source: 'text' | 'earlier', text: string[]): Promise<void> {
    const references = text.flatMap((one) => referencesIn(one, forge.host ?? '').issues);
    const distinct = new Map(
      references.map((named) => [idOf({ ...named, repository: named.repository ?? home }, home), named]),
    );
    for (const { number, repository } of [...distinct.values()].slice(0, source === 'text' ? MAX_NAMED : undefined)) {
      const asFiler = idOf({ number, repository: repository ?? home }, home) === earlier?.filed;
      await add(
        source,
        await forge.findIssue(number, repository, { asFiler }).then((found) => (found ? [found] : []), failed),
      );
    }
  }

  await add(
    'dependency',
    (await forge.blockedBy(issue.number)).sort((a, b) => +b.open - +a.open).slice(0, MAX_DEPENDENCIES),
  );
  await lookUp('earlier', [...(earlier?.blockers ?? []).map(({ id }) => id), earlier?.filed ?? '']);
  // The newest words first, since they are what a triage is repeated for.
  await lookUp('text', [texts[0] ?? '', ...texts.slice(1).reverse()]);
  await search({});
  await search({ pulls: true, onlyOpen: true }, SIDE_RESULTS);
  // What a search finds in a private repository could not be shown, and would tell a stranger which words stand there.
  for (const repository of config.triage.upstream)
    if (await forge.isPublic(repository)) await search({ repository }, SIDE_RESULTS);
  return { candidates: [...candidates.values()], searched };
}
