import { CONFIG_PATHS_ON_GITLAB } from '../../core/config/locations.js';
import type { ReferenceSyntax } from '../../text/issue/references.js';
import { escapeRegExp } from '../../text/regexp.js';
import type { Conventions } from '../conventions.js';
import { issuesClosedBy } from './closing-words.js';
import { fillTemplateVariables } from './markdown.js';
import { GITLAB_WORDING } from './wording.js';

/** GitLab takes a million characters. The rest is room for defusing. */
export const MAX_TEXT_LENGTH = 450_000;

/** A group's or project's name never starts with a hyphen, so a path ends at the `/-/` of a URL. */
const NAME = String.raw`[\w.][\w.-]{0,254}`;

export function gitlabConventions(serverUrl: string, project: string): Conventions {
  const { host, pathname } = new URL(serverUrl);
  const references: ReferenceSyntax = {
    host,
    root: escapeRegExp(pathname.replace(/\/$/, '')),
    repository: `${NAME}(?:/${NAME}){1,21}`,
    pullSign: '!',
    alias: 'gl-',
    urlPaths: { issue: '(?:-/)?(?:issues(?:/incident)?|work_items)', pull: '(?:-/)?merge_requests' },
    uploadsUrl: `${serverUrl}/${project}`,
  };
  return {
    wording: GITLAB_WORDING,
    syntax: {
      ...references,
      issuesClosedBy: (text) => issuesClosedBy(text, references, project),
      suggestionFence: (linesAbove) => `suggestion:-${linesAbove}+0`,
      issueOfBranch: (name) => Number(/^(\d+)-/.exec(name)?.[1]) || undefined,
      fillTemplateVariables,
    },
    paths: { config: CONFIG_PATHS_ON_GITLAB, pullTemplates: [/^\.gitlab\/merge_request_templates\/default\.md$/i] },
  };
}
