import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import { Stop } from '../../core/stop.js';
import { decodeText } from '../../text/decode.js';
import type { Code, RepositoryFacts } from '../code.js';
import { type Api, ignoreStatus, User } from './api.js';
import type { ResponseCache } from './cache.js';

const Repository = z.object({
  full_name: z.string(),
  default_branch: z.string(),
  private: z.boolean(),
  html_url: z.string(),
});
const File = z.union([z.object({ content: z.string() }), z.unknown().transform(() => undefined)]);
const Ref = z.object({ object: z.object({ sha: ObjectId }) });
const Compared = z.object({
  merge_base_commit: z.object({ sha: ObjectId }),
  ahead_by: z.int(),
  behind_by: z.int(),
  commits: z.array(
    z.object({
      sha: ObjectId,
      parents: z.array(z.object({ sha: ObjectId })),
      // An email address that belongs to no account gives null or an empty object.
      author: User.nullable().catch(null),
    }),
  ),
});

const encodeRef = (name: string): string => name.split('/').map(encodeURIComponent).join('/');

export function githubCode(api: Api, cache: ResponseCache): Required<Code> {
  const { serverUrl, owner, repo } = api.connection;

  async function fetchRepository(): Promise<RepositoryFacts> {
    const found = await ignoreStatus([404], api.get('', Repository));
    if (found)
      return {
        name: found.full_name,
        defaultBranch: found.default_branch,
        isPublic: !found.private,
        policyUrl: `${found.html_url}/security/policy`,
      };
    const remedy = 'Check the name, and that the token has access to it.';
    throw new Stop('usage', `GitHub has no repository ${owner}/${repo} that this token can see.`, remedy);
  }

  return {
    readRepository: () => (cache.repository ??= fetchRepository()),
    async readFile(path) {
      if (cache.files.has(path)) return cache.files.get(path);
      const file = await ignoreStatus([404], api.get('/contents/{path}', File, { path }));
      return file && decodeText(Buffer.from(file.content, 'base64'));
    },
    async readBranchHead(branch) {
      return (await ignoreStatus([404], api.get('/git/ref/{ref}', Ref, { ref: `heads/${branch}` })))?.object.sha;
    },
    compareUrl: (base, head) => `${serverUrl}/${owner}/${repo}/compare/${encodeRef(base)}...${encodeRef(head)}`,
    // Without `plain`, a file such as Markdown is rendered, and has no lines to point at.
    linesUrl: (commit, { file, line, lastLine }) =>
      `${serverUrl}/${owner}/${repo}/blob/${commit}/${encodeRef(file)}?plain=1#L${line}${lastLine > line ? `-L${lastLine}` : ''}`,
    async compare(base, head) {
      const compared = await api.get('/compare/{basehead}', Compared, { basehead: `${base}...${head}` });
      return {
        mergeBase: compared.merge_base_commit.sha,
        ahead: compared.ahead_by,
        behind: compared.behind_by,
        commits: compared.commits.map(({ sha, parents, author }) => ({
          sha,
          parents: parents.map((parent) => parent.sha),
          author,
        })),
      };
    },
  };
}
