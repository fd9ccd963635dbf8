import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { Committer } from '../../src/workspace/commits/committer.ts';
import { checkoutAt, cloneOf, newRepository, workspaceOn } from '../unit/workspace/clone.ts';
import { AUTHORIZATION, addSubmodule, serveGit, TOKEN } from '../unit/workspace/git-server.ts';
import { inSandbox } from '../unit/workspace/in-sandbox.ts';
import { serve } from '../unit/workspace/sandbox/machine.ts';
import { hashOf } from './registry.ts';

const ATTRIBUTES = { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' };
const pointerTo = (content: string) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${hashOf('sha256', content)}\nsize ${content.length}\n`;

/** Serves repositories, and the LFS batch API for these files. */
function serveWithLfs(repositories, contents: string[]) {
  const byOid = new Map(contents.map((content) => [hashOf('sha256', content), content]));
  return serveGit(repositories, {
    async other(request, reply) {
      if (request.method === 'GET') return reply.end(byOid.get(request.url.slice(1)));
      if (!/^\/acme\/\w+\.git\/info\/lfs\/objects\/batch$/.test(request.url)) return reply.writeHead(404).end();
      const objects = JSON.parse(await text(request)).objects.map(({ oid, size }) => {
        const download = { href: `http://${request.headers.host}/${oid}`, header: { Authorization: AUTHORIZATION } };
        return {
          oid,
          size,
          ...(byOid.has(oid) ? { actions: { download } } : { error: { code: 404, message: 'Not stored' } }),
        };
      });
      reply.setHeader('content-type', 'application/vnd.git-lfs+json').end(JSON.stringify({ objects }));
    },
  });
}

test.each([
  ['at a terminal', false],
  ['in a job', true],
])("%s, LFS files are there in every state and in submodules, from the base's server only", async (_, inPlace) => {
  const lib = newRepository({ ...ATTRIBUTES, 'c.bin': pointerTo('in lib\n') });
  const app = newRepository({ ...ATTRIBUTES, 'data/a.bin': pointerTo('old\n'), 'gone.bin': pointerTo('gone\n') });
  const base = addSubmodule(app, 'lib', '../lib.git', lib.git('rev-parse', 'HEAD'));
  const planted = await serve();
  app.commit({ 'data/a.bin': pointerTo('new\n'), '.lfsconfig': `[lfs]\nurl = http://127.0.0.1:${planted.port}\n` });
  const { url } = await serveWithLfs({ app, lib }, ['old\n', 'new\n', 'in lib\n']);
  const clone = cloneOf(app);
  const [head, remote] = [clone.git('rev-parse', 'HEAD'), { url: `${url}/app`, token: TOKEN }];

  const warnings = await inSandbox(clone, { inPlace, base, remote }, async (run, runner) => {
    expect(await run('cat data/a.bin lib/c.bin; git status --short; echo edited > data/a.bin')).toBe('new\nin lib\n');
    await runner.restoreTracked();
    expect(await run('cat data/a.bin')).toBe('new\n');
    const committer = new Committer(runner.tree, { planned: [], subject: (subject) => subject, signOff: false });
    expect(await committer.listUncommitted()).toEqual([]);
    await runner.prepare(base, []);
    expect(await run('cat data/a.bin lib/c.bin gone.bin')).toBe(`old\nin lib\n${pointerTo('gone\n')}`);
  });
  expect(warnings).toEqual([expect.stringMatching(/only pointers for the tests \(`gone.bin`\).*Not stored/)]);
  expect([planted.visits, clone.git('rev-parse', 'HEAD')]).toEqual([[], head]);
  if (!inPlace)
    expect([clone.read('data/a.bin'), existsSync(`${clone.root}/.git/lfs`)]).toEqual([pointerTo('new\n'), false]);
});

test("the LFS files in the user's clone need no server, and a trial names those that are nowhere", async () => {
  const clone = newRepository({ ...ATTRIBUTES, 'a.bin': pointerTo('stored\n') });
  const oid = hashOf('sha256', 'stored\n');
  checkoutAt(`${clone.root}/.git/lfs/objects`).write({ [`${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: 'stored\n' });
  const { url, visits } = await serveWithLfs({}, []);
  const remote = { url: `${url}/app`, token: TOKEN };
  const warnings = await inSandbox(clone, { remote }, async (run) => expect(await run('cat a.bin')).toBe('stored\n'));
  expect([warnings, visits]).toEqual([[], []]);

  const huge = pointerTo('huge\n').replace(/size \d+/, `size ${3 * 2 ** 30}`);
  const withHuge = clone.commit({ 'b.bin': pointerTo('not tried\n'), 'huge.bin': huge });
  expect(await workspaceOn(clone, { remote }).tryExternalFiles(withHuge)).toEqual([
    'Git LFS files are only pointers for the tests (`huge.bin`): only 2 GB are fetched.',
  ]);
  clone.git('reset', '--quiet', '--hard', 'HEAD^');

  const base = clone.commit({ 'a.bin': pointerTo('nowhere\n') });
  await workspaceOn(clone, { remote, warn: (line) => warnings.push(line) }).tryExternalFiles(base);
  expect(warnings).toEqual([expect.stringContaining('(`a.bin`): git-lfs could not fetch them')]);
});
