import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import { Stop } from '../../core/stop.js';
import { decodeText } from '../../text/decode.js';
import type { Code, Comparison } from '../code.js';
import { type Api, memoized, Text } from './api.js';
import { ignoreStatus, ROLE_REMEDY } from './errors.js';

/** A range is counted up to 5,000 commits. */
const MAX_COMMIT_PAGES = 50;
/** The address with which an access token or a service account commits. */
const BOT_EMAIL = /^(?:(?:project|group)_\d+_bot|service_account_)\w*@noreply\./;

const File = z.object({ content: z.string() });
const Id = z.object({ id: ObjectId });
const Branch = z.object({ commit: Id });
const Commit = Id.extend({ parent_ids: z.array(ObjectId), author_name: Text, author_email: Text });

export function gitlabCode(api: Api): Required<Code> {
  const { serverUrl, project: path } = api.connection;

  const readRepository: Code['readRepository'] = async () => {
    const { path_with_namespace: name, default_branch, ci_config_path, visibility } = await api.readProject();
    if (!default_branch) throw new Stop('usage', `${name} has no code that this token can read.`, ROLE_REMEDY);
    return {
      name,
      defaultBranch: default_branch,
      ciConfigPath: ci_config_path || undefined,
      isPublic: visibility === 'public',
      policyUrl: null,
    };
  };

  async function readBranchHead(name: string): Promise<string | undefined> {
    const request = api.call(Branch, (gitlab, project) => gitlab.Branches.show(project, name));
    return (await ignoreStatus([404], request))?.commit.id;
  }

  /** A tag may have a branch's name, and a branch may move between two requests. */
  const resolve = async (ref: string): Promise<string> =>
    ObjectId.safeParse(ref).data ?? (await readBranchHead(ref)) ?? ref;

  /** Newest first. The route for comparing is not used, since it sends every diff and no counts. */
  const listCommits = (from: string, to: string): Promise<z.infer<typeof Commit>[]> =>
    api.list(
      Commit,
      (gitlab, project, page) => gitlab.Commits.all(project, { refName: `${from}..${to}`, ...page }),
      MAX_COMMIT_PAGES,
    );

  const compareCommits = memoized(async (range: string): Promise<Comparison> => {
    const [base = '', head = ''] = range.split(' ');
    const { id } = await api.call(Id, (gitlab, project) => gitlab.Repositories.mergeBase(project, [base, head]));
    const ahead = id === head ? [] : await listCommits(base, head);
    const behind = id === base ? [] : await listCommits(head, base);
    return {
      mergeBase: id,
      // GitLab answers a range that it cannot read with an empty list, which must not pass for "contained".
      ahead: Math.max(ahead.length, Number(id !== head)),
      behind: Math.max(behind.length, Number(id !== base)),
      // GitLab does not say which account wrote a commit.
      commits: ahead.reverse().map(({ id: sha, parent_ids: parents, author_name: login, author_email }) => ({
        sha,
        parents,
        author: { login, bot: BOT_EMAIL.test(author_email) },
      })),
    };
  });

  return {
    readRepository,
    readBranchHead,
    async readFile(file) {
      // `HEAD` is the default branch, even if a tag has its name.
      const request = api.call(File, (gitlab, project) => gitlab.RepositoryFiles.show(project, file, 'HEAD'));
      const found = await ignoreStatus([404], request);
      return found && decodeText(Buffer.from(found.content, 'base64'));
    },
    compare: async (base, head) => compareCommits(`${await resolve(base)} ${await resolve(head)}`),
    linesUrl: (commit, { file, line, lastLine }) =>
      `${serverUrl}/${path}/-/blob/${commit}/${file.split('/').map(encodeURIComponent).join('/')}?plain=1#L${line}${lastLine > line ? `-${lastLine}` : ''}`,
    compareUrl: (base, head) =>
      `${serverUrl}/${path}/-/compare/${encodeURIComponent(base)}...${encodeURIComponent(head)}`,
  };
}
