// Other repositories, which have issues, and files only if they are given a git repository of their own.
import { findIssue } from './issues.ts';
import type { Identity } from './records.ts';
import { found } from './refusal.ts';
import { createState, type Site, type State } from './state.ts';

const neighbours = new WeakMap<State, State[]>();

export function addNeighbour(home: State, name: string, settings: Partial<Site['settings']>, git = home.git): State {
  const [owner = '', repo = ''] = name.split('/');
  const neighbour = createState({
    ...home,
    owner,
    repo,
    git,
    settings: { ...home.settings, private: false, ...settings },
  });
  neighbours.set(home, [...(neighbours.get(home) ?? []), neighbour]);
  return neighbour;
}

/** The issue gets the next number there, and takes its comments along, but no labels. */
export function transferIssue(from: State, to: State, number: number): void {
  const issue = findIssue(from, number);
  const moved = { ...issue, number: to.issues.length + 1, labels: [] };
  from.issues.splice(from.issues.indexOf(issue), 1);
  to.issues.push(moved);
  for (const comment of from.comments.filter((one) => one.issue === number)) {
    from.comments.splice(from.comments.indexOf(comment), 1);
    to.comments.push({ ...comment, issue: moved.number });
  }
  from.transferredIssues.set(number, `${from.apiUrl}/repos/${to.fullName}/issues/${moved.number}`);
}

/** Away from its own repository, an Actions token can read what is public and no more. */
export function repositoryFor(home: State, identity: Identity, name: string): { state: State; identity: Identity } {
  const isNamed = ({ fullName }: State) => fullName.toLowerCase() === name.toLowerCase();
  if (isNamed(home)) return { state: home, identity };
  const isVisible = ({ settings }: State) => !(settings.private && identity.permissions);
  const state = found(neighbours.get(home)?.filter(isVisible).find(isNamed));
  const permissions = identity.permissions && ({ issues: 'read', 'pull-requests': 'read' } as const);
  return { state, identity: { ...identity, permissions } };
}
