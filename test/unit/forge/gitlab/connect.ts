import { gitlab as adapter } from '../../../../src/forge/gitlab/index.ts';
import type { GitLab, GitLabOptions } from '../../../support/gitlab/index.ts';
import { startScenario } from '../../../support/gitlab/scenario.ts';
import { skipWaits } from '../../../support/skip-waits.ts';

export const PULL = { branch: 'fix', base: 'main', title: 'Accept empty input', body: 'It returns nothing.' };

export function connect(
  gitlab: GitLab,
  { user = 'developer', token = gitlab.token(user), warnings = [] as string[] } = {},
) {
  const waiting = { signal: new AbortController().signal, note: (line: string) => void warnings.push(line) };
  return adapter({ serverUrl: gitlab.host, project: gitlab.path, token, waiting }).forge;
}

/** A project with issue 1, and the adapter with the token of `developer`. Waits pass at once. */
export async function startProject(options?: GitLabOptions) {
  const waits = skipWaits();
  const { gitlab } = await startScenario(options);
  gitlab.openIssue({ title: 'The parser crashes', user: 'reporter' });
  const warnings: string[] = [];
  const forge = connect(gitlab, { warnings });
  function openPull(files: Record<string, string | null> = { 'a.txt': 'one\ntwo\n' }, fields = {}) {
    gitlab.commit(PULL.branch, files);
    return forge.openPull({ ...PULL, ...fields });
  }
  return { gitlab, forge, waits, warnings, openPull };
}
