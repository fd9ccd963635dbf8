import { CONFIG_PATHS } from '../../core/config/config.js';
import { GITHUB_WORDING } from '../../core/wording.js';
import type { Conventions } from '../conventions.js';
import { issuesClosedBy } from './closing-words.js';

export const MAX_TEXT_LENGTH = 65_536;

/** A folder of several templates is ignored, since none of them is the default. */
const PULL_TEMPLATES = ['\\.github/', '', 'docs/'].map(
  (folder) => new RegExp(`^${folder}pull_request_template(?:\\.md|\\.txt)?$`, 'i'),
);

export function githubConventions(host: string | null): Conventions {
  return {
    wording: GITHUB_WORDING,
    syntax: {
      host,
      repository: String.raw`[\w-]{1,39}/[\w.-]{1,100}`,
      pullSign: '#',
      alias: 'gh-',
      urlPaths: { issue: 'issues', pull: 'pull' },
      issuesClosedBy,
      // The comment itself says which lines it is on.
      suggestionFence: () => 'suggestion',
    },
    paths: { config: CONFIG_PATHS, pullTemplates: PULL_TEMPLATES },
  };
}
