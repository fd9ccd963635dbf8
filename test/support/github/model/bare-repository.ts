import { GitRepository } from '../../forge/git-repository.ts';

export { type Files, gitEnvironment } from '../../forge/git-repository.ts';

const preReceiveHook = `#!/bin/sh
while read -r old new ref; do
  git cat-file -e "$new" 2>/dev/null || continue
  case " $SIGNED_REFS " in *" $ref "*)
    for commit in $(git rev-list "$new" --not --all); do
      git cat-file commit "$commit" | grep -q '^gpgsig ' && continue
      echo "error: Commits must have verified signatures." >&2
      exit 1
    done
  esac
  [ -n "$REFUSE_WORKFLOWS" ] || continue
  file=$(git log --format= --name-only --full-history -c "$new" --not --all -- .github/workflows | grep . | head -n 1)
  [ -z "$file" ] && continue
  echo "refusing to allow a GitHub App to create or update workflow \\\`$file\\\` without \\\`workflows\\\` permission" >&2
  exit 1
done
`;

export function emailOf(login: string): string {
  return `${login}@users.noreply.github.com`;
}

export class BareRepository extends GitRepository {
  constructor(path: string, defaultBranch: string) {
    super(path, defaultBranch, { ownRefs: 'refs/pull', preReceiveHook, emailOf });
  }
}
