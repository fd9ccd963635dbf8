// Blobs, trees, commits and refs that are made through the API.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emailOf } from '../model/bare-repository.ts';
import { followBranches } from '../model/pulls.ts';
import { Refusal, Violation } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import type { Json } from '../schema/description.ts';
import type { Call, Endpoints } from './endpoint.ts';

const NO_OBJECT = '0'.repeat(40);
const MAX_BLOB_BYTES = 40 * 1024 * 1024;
const SIGNATURE = 'gpgsig -----BEGIN PGP SIGNATURE-----\n \n c3RhbmQtaW4=\n -----END PGP SIGNATURE-----';

function writeBlob({ git, folder }: State, content: Buffer): string {
  if (content.length > MAX_BLOB_BYTES) throw new Refusal(422, 'Sorry, your input was too large to process.');
  writeFileSync(join(folder, 'blob'), content);
  return git.run(['hash-object', '-w', '--no-filters', join(folder, 'blob')]);
}

function requireObject({ git }: State, sha: string, type: string, field: string): void {
  if (!/^[0-9a-f]{40}$/.test(sha) || git.ask(['cat-file', '-t', sha]) !== type) {
    throw new Refusal(422, `${field} ${sha} is not a valid ${type}`);
  }
}

function indexLine({ state, identity }: Call, existing: string[], { path, mode, type, sha, content }: Json): string {
  if (!path || !mode || !type) throw new Refusal(422, 'Must supply a path, a mode and a type for each entry');
  if ((sha === undefined) === (content === undefined))
    throw new Refusal(422, 'Must supply either tree.sha or tree.content');
  if (type === 'tree') throw new Violation('the test double cannot honour an entry that is a tree');
  if (identity.permissions && path.startsWith('.github/workflows/')) {
    throw new Refusal(403, 'Resource not accessible by integration');
  }
  if (sha === null) {
    if (!existing.includes(path)) throw new Refusal(422, 'GitRPC::BadObjectState');
    return `0 ${NO_OBJECT}\t${path}\0`;
  }
  if (existing.some((other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`))) {
    throw new Violation(`GitHub does not say what happens when ${path} is both a file and a folder`);
  }
  if (sha && type === 'blob') requireObject(state, sha, 'blob', 'tree.sha');
  return `${mode} ${sha ?? writeBlob(state, Buffer.from(content))}\t${path}\0`;
}

function moveRef({ state, identity }: Call, ref: string, after: string, before = NO_OBJECT) {
  requireObject(state, after, 'commit', 'Object');
  if (!ref.startsWith('refs/heads/')) throw new Violation('the test double moves only branches');
  if (state.signatureRules.has(ref.slice('refs/heads/'.length))) {
    const arriving = state.git.run(['rev-list', after, '--not', '--all']).split('\n').filter(Boolean);
    if (arriving.some((sha) => !state.git.run(['cat-file', 'commit', sha]).includes(SIGNATURE))) {
      throw new Refusal(422, 'Repository rule violations found\n\nCommits must have verified signatures.');
    }
  }
  const forced = before !== NO_OBJECT && !state.git.isAncestor(before, after);
  state.git.run(['update-ref', ref, after]);
  state.pushes.push({ actor: identity.login, job: identity.job, ref, before, after, forced });
  followBranches(state, identity.login);
  return { ref, object: { type: 'commit', sha: after } };
}

export const gitDataEndpoints: Endpoints = {
  'git/create-blob': {
    needs: 'contents:write',
    answer({ state, body: { content, encoding = 'utf-8' } }) {
      if (!['utf-8', 'base64'].includes(encoding)) throw new Refusal(422, 'encoding must be utf-8 or base64');
      return { status: 201, json: { sha: writeBlob(state, Buffer.from(content, encoding)) } };
    },
  },

  'git/create-tree': {
    needs: 'contents:write',
    answer(call) {
      const { state, body } = call;
      if (body.tree.length === 0) throw new Refusal(422, 'Invalid tree info');
      if (body.base_tree) requireObject(state, body.base_tree, 'tree', 'base_tree');
      const env = { GIT_INDEX_FILE: join(state.git.path, 'api-index') };
      try {
        if (body.base_tree) state.git.run(['read-tree', body.base_tree], { env });
        const existing = state.git.run(['ls-files', '-z'], { env }).split('\0').filter(Boolean);
        const input = body.tree.map((entry: Json) => indexLine(call, existing, entry)).join('');
        state.git.run(['update-index', '-z', '--index-info'], { env, input });
        return { status: 201, json: { sha: state.git.run(['write-tree'], { env }), truncated: false } };
      } finally {
        rmSync(env.GIT_INDEX_FILE, { force: true });
      }
    },
  },

  'git/create-commit': {
    needs: 'contents:write',
    answer({ state, identity: { login, permissions }, body: { message, tree, parents = [], ...rest } }) {
      if (Object.keys(rest).length > 0)
        throw new Violation('the test double cannot honour an author, committer or signature');
      requireObject(state, tree, 'tree', 'Tree SHA');
      for (const parent of parents) requireObject(state, parent, 'commit', 'Parent SHA');
      // Only a bot's commit is signed.
      const verified = permissions !== undefined;
      const when = `${Date.parse(state.now()) / 1000} +0000`;
      const author = `${login} <${emailOf(login)}>`;
      const lines = [
        `tree ${tree}`,
        ...parents.map((parent: string) => `parent ${parent}`),
        `author ${author} ${when}`,
        `committer ${verified ? 'GitHub <noreply@github.com>' : author} ${when}`,
        ...(verified ? [SIGNATURE] : []),
      ];
      const input = `${lines.join('\n')}\n\n${message}`;
      const sha = state.git.run(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
      const verification = { verified, reason: verified ? 'valid' : 'unsigned' };
      return { status: 201, json: { sha, message, tree: { sha: tree }, verification } };
    },
  },

  'git/create-ref': {
    needs: 'contents:write',
    answer(call) {
      const { ref, sha } = call.body;
      if (call.state.git.ask(['show-ref', '--verify', ref])) throw new Refusal(422, 'Reference already exists');
      return { status: 201, json: moveRef(call, ref, sha) };
    },
  },

  'git/update-ref': {
    needs: 'contents:write',
    answer(call) {
      const { state, params, body } = call;
      const ref = `refs/${params.ref}`;
      const before = state.git.ask(['show-ref', '--verify', '--hash', ref]);
      if (!before) throw new Refusal(422, 'Reference does not exist');
      if (!body.force && !state.git.isAncestor(before, body.sha))
        throw new Refusal(422, 'Update is not a fast forward');
      return { json: moveRef(call, ref, body.sha, before) };
    },
  },
};
