import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { readConfiguredRegistries } from '../../../../src/workspace/sandbox/hosts.js';
import { makeMachine, serve } from './machine.js';

const throughProxy = (port: number) => `curl -sSf --noproxy '' http://127.0.0.1:${port}/`;

test('a server off the allow-list cannot be reached, and is named to the command that tried', async () => {
  const [allowed, other] = [await serve(), await serve()];
  const { run } = await makeMachine().open({ hosts: [`127.0.0.1:${allowed.port}`] });
  const [good, bad, direct] = await Promise.all([
    run(throughProxy(allowed.port)),
    run(throughProxy(other.port)),
    run(`curl -sSf --noproxy '*' http://127.0.0.1:${other.port}/`),
  ]);
  expect(good).toMatchObject({ output: 'reached', blockedHosts: [] });
  expect(bad).toMatchObject({ exitCode: 22, blockedHosts: [`127.0.0.1:${other.port}`] });
  expect(direct.exitCode).toBe(7);
  expect(other.visits).toEqual([]);
});

test('the sandbox closes even if a server keeps its side of a tunnel open', async () => {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    onTestFinished(() => void socket.destroy());
    socket.once('data', () => socket.write('HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\nopen'));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address();
  const { run, shell } = await makeMachine().open({ hosts: [`127.0.0.1:${port}`] });
  expect((await run(`${throughProxy(port)} --proxytunnel`)).output).toBe('open');
  await shell.close();
});

test('a service on a configured local port needs no proxy', async () => {
  const { port } = await serve();
  const { run } = await makeMachine().open({ hosts: [`localhost:${port}`] });
  expect((await run(`curl -sSf --noproxy '*' http://localhost:${port}/`)).output).toBe('reached');
});

test("the machine's registries are reached through its proxy", async () => {
  const proxy = await serve();
  const machine = makeMachine();
  machine.write('home/.npmrc', '@acme:registry=http://npm.test/\n');
  machine.write('repo/.npmrc', 'registry=http://repository.test/\n');
  const { run } = await machine.open({ environment: { http_proxy: `http://127.0.0.1:${proxy.port}` } });
  const result = await run('curl -sf http://npm.test/a; curl -sf http://repository.test/b');
  expect(result).toMatchObject({ output: 'reached', blockedHosts: ['repository.test'] });
  expect(proxy.visits).toEqual(['http://npm.test/a']);
});

test('registries are found in variables and settings, but not in their comments', () => {
  const { write, environment } = makeMachine();
  write('home/.npmrc', '; https://comment.test\nhttps-proxy=http://proxy.test\nregistry=http://localhost/\n');
  write('home/.config/pip/pip.conf', '[global]\nextra-index-url =\n  https://me:dummy@pip.test:8443/simple\n');
  write('home/.cargo/config.toml', '[source.mirror]\nregistry = "sparse+https://cargo.test/index/"\n');
  write('home/.m2/settings.xml', '<settings xmlns="http://schema.test">\n<url>https://maven.test</url>');
  const hosts = readConfiguredRegistries({
    ...environment,
    GOPROXY: 'https://go.test,direct',
    OTHER: 'https://no.test',
  });
  expect(hosts.filter((host) => /\.test|localhost/.test(host)).sort()).toEqual([
    'cargo.test',
    'go.test',
    'localhost:80',
    'maven.test',
    'pip.test:8443',
  ]);
});

test('a test can serve on loopback and on a Unix socket of its own', async () => {
  const machine = makeMachine();
  machine.write(
    'repo/servers.mjs',
    `import { once } from 'node:events';
    import { connect, createServer } from 'node:net';
    for (const place of [{ host: '127.0.0.1', port: 0 }, { path: process.env.TMPDIR + '/ipc.sock' }]) {
      const server = createServer((socket) => socket.end('served')).listen(place);
      await once(server, 'listening');
      console.log(String(await once(connect({ ...place, port: server.address().port }), 'data')));
      server.close();
    }`,
  );
  expect((await (await machine.open()).run('node servers.mjs')).output).toBe('served\nserved\n');
});

test("the machine's sockets cannot be reached, even one that appears later", async () => {
  const machine = makeMachine();
  const ask = (name: string) => `curl -sSf --noproxy '*' --unix-socket ${machine.at(name)} http://localhost/`;
  const docker = await serve(machine.at('docker.sock'));
  const { run } = await machine.open({ environment: { DOCKER_HOST: `unix://${machine.at('docker.sock')}` } });
  const agent = await serve(machine.at('agent.sock'));

  expect((await run(ask('docker.sock'))).exitCode).toBe(7);
  expect((await run(ask('agent.sock'))).exitCode).toBe(7);
  expect([...docker.visits, ...agent.visits]).toEqual([]);
  expect((await (await machine.open({ sandbox: 'none' })).run(ask('docker.sock'))).output).toBe('reached');
});
