import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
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

test('many tunnels to a host share one lookup, but a failure is not kept and each address is still checked', async () => {
  const [allowed, other] = [await serve(), await serve()];
  const { run } = await makeMachine().open({ hosts: ['registry.test', `127.0.0.1:${allowed.port}`] });
  const lookup = vi
    .spyOn(dns, 'lookup')
    .mockImplementation((_host, _options, done) => setTimeout(done, 50, null, [{ address: '127.0.0.1', family: 4 }]))
    .mockImplementationOnce((_host, _options, done) => done(Object.assign(new Error('busy'), { code: 'EAI_AGAIN' })));
  onTestFinished(() => lookup.mockRestore());
  const tunnel = (port: number) => `curl -sf --proxytunnel http://registry.test:${port}/`;

  expect((await run(tunnel(allowed.port))).output).toBe('');
  const many = await run(`for n in {1..8}; do ${tunnel(allowed.port)} & done; wait; ${tunnel(allowed.port)}`);
  expect(many.output).toBe('reached'.repeat(9));
  expect((await run(tunnel(other.port))).blockedHosts).toEqual([`registry.test:${other.port}`]);
  expect(other.visits).toEqual([]);
  expect(lookup.mock.calls.map(([host]) => host)).toEqual(['registry.test', 'registry.test']);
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

test.runIf(process.platform === 'linux')(
  'a test can serve on an address besides loopback, which leads nowhere and cannot be changed',
  async () => {
    const machine = makeMachine();
    machine.write(
      'repo/address.mjs',
      `import { exec } from 'node:child_process';
      import { createServer } from 'node:http';
      import { networkInterfaces } from 'node:os';
      const { address } = Object.values(networkInterfaces()).flat().find((each) => each.family === 'IPv4' && !each.internal);
      const server = createServer((_request, reply) => reply.end('served')).listen(0, address, () =>
        exec('curl -sSf http://' + address + ':' + server.address().port, (error, output) => {
          console.log(error ?? output);
          server.close();
        }),
      );`,
    );
    const { run } = await machine.open();
    expect((await run('node address.mjs')).output).toBe('served\n');
    const ip = 'PATH="$PATH:/usr/sbin:/sbin" ip';
    expect(await run(`${ip} route`)).toMatchObject({ exitCode: 0, output: '' });
    // No address is still to come, which a browser would take for a change of network.
    expect((await run(`${ip} -6 -oneline address show scope link`)).output).toMatch(/^.* fe80::1\/64 .*nodad.*\n$/);
    // Both ends of the pair are inside.
    expect((await run(`${ip} -brief link`)).output).toMatch(/^eth0@eth0-peer /m);
    expect((await run(`${ip} link set eth0 down`)).output).toContain('Operation not permitted');
    expect((await run('id -u; grep CapEff /proc/self/status')).output).toBe(
      `${process.getuid()}\nCapEff:\t0000000000000000\n`,
    );
  },
);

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
