import { found, Refusal } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import { changedFilesView, commitView, commitViewAt } from '../views/commits.ts';
import type { Endpoints } from './endpoint.ts';

const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export function commitNamed(state: State, ref: string): string {
  const sha = state.git.resolve(ref);
  if (!sha) throw new Refusal(422, `No commit found for SHA: ${ref}`);
  return sha;
}

export const commitsEndpoints: Endpoints = {
  'git/get-ref': {
    needs: 'contents:read',
    answer({ state, params }) {
      const ref = `refs/${params.ref}`;
      const sha = found(state.git.ref(ref));
      const type = ref.startsWith('refs/heads/') ? 'commit' : state.git.run(['cat-file', '-t', sha]);
      return { json: { ref, object: { type, sha } } };
    },
  },

  'repos/get-commit': {
    needs: 'contents:read',
    answer({ state, params }) {
      const commit = commitViewAt(state, commitNamed(state, params.ref));
      return { json: { ...commit, files: changedFilesView(state, commit.parents[0]?.sha ?? EMPTY_TREE, commit.sha) } };
    },
  },

  'repos/compare-commits': {
    needs: 'contents:read',
    answer({ state, params, query, page }) {
      const base = found(state.git.resolve(params.base));
      const head = found(state.git.resolve(params.head));
      const mergeBase = found(state.git.ask(['merge-base', base, head]), 'No common ancestor');
      const ahead = state.git.log('--reverse', `${base}..${head}`);
      const behind = state.git.log(`${head}..${base}`);
      const statuses = behind.length > 0 ? ['behind', 'diverged'] : ['identical', 'ahead'];
      const listed = query.page || query.per_page ? page(ahead) : ahead.slice(-250);
      return {
        json: {
          status: statuses[Math.sign(ahead.length)],
          ahead_by: ahead.length,
          behind_by: behind.length,
          total_commits: ahead.length,
          base_commit: commitViewAt(state, base),
          merge_base_commit: commitViewAt(state, mergeBase),
          commits: listed.map((commit) => commitView(state, commit)),
          files: changedFilesView(state, mergeBase, head),
        },
      };
    },
  },
};
