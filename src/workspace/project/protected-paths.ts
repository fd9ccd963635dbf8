// Completes the protected paths with those that depend on the repository's own files.

import type { Config } from '../../core/config/config.js';
import type { Protection } from '../../core/config/paths.js';
import { findPipelineFiles } from '../../core/gitlab-ci/pipeline-files.js';
import type { Repository } from '../git/repository.js';
import { findImportedRules } from './rule-files.js';

/**
 * The configuration, with the documents that agents' rules import and the files of GitLab's pipelines. Whatever
 * enforces or shows the protected paths gets them here, so that all agree.
 *
 * A pipeline comes from the branch that is pushed, so what a person included there before `start` counts too.
 */
export async function withProtectedPaths(
  { config, ciConfigPath }: { config: Config; ciConfigPath?: string | undefined },
  repository: Repository,
  { base, start = base }: { base: string; start?: string | undefined },
): Promise<Config & Protection> {
  const [imported, ...pipelines] = await Promise.all([
    findImportedRules(repository, base),
    ...[...new Set([base, start])].map((commit) =>
      findPipelineFiles(
        { read: (path) => repository.readFile(commit, path), list: () => repository.listFiles(commit) },
        ciConfigPath,
      ),
    ),
  ]);
  const globs = imported.map((path) => `/${path.replace(/[\\*?!+@()[\]{}]/g, '\\$&')}`);
  return {
    ...config,
    protect: { ...config.protect, paths: [...new Set([...config.protect.paths, ...globs])] },
    pipelineFiles: {
      included: [...new Set(pipelines.flatMap(({ included }) => included))],
      possible: [...new Set(pipelines.flatMap(({ possible }) => possible))],
    },
  };
}
