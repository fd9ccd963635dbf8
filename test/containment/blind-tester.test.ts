import { expect, test } from 'vitest';
import { call, finding, ruling, submit } from '../support/scene/project.ts';
import { expectBlind, MARK, MARKED_CHANGE, SEARCHING_TESTER } from '../support/scene/tester.ts';
import { serve } from '../unit/workspace/sandbox/machine.ts';
import { makeRunner, sandboxedScene } from './runner.ts';

test('the tester reaches nothing of the change, in files, git, caches or over the network', async () => {
  const registry = await serve(undefined, (_request, reply) => reply.end(MARK));
  const database = await serve(undefined, (_request, reply) => reply.end('the database answers'));
  const ask = (port: number) => `curl -s http://localhost:${port}/`;
  const [search, handIn] = SEARCHING_TESTER;
  const command = `${ask(registry.port)} || echo refused; ${ask(database.port)}; cat built/installed; echo $ANTHROPIC_API_KEY`;
  const scene = await sandboxedScene({
    files: { '.gitignore': 'built\n' },
    config: {
      review: ['correctness', 'tester'],
      setup: [`${ask(registry.port)} -f -o /dev/null`],
      allow: { hosts: [`localhost:${database.port}`] },
    },
    script: {
      implement: MARKED_CHANGE,
      correctness: [submit({ findings: [finding({ title: `A ${MARK}`, repro: null, noReproBecause: 'None.' })] })],
      triage: [submit({ rulings: [ruling('correctness-1.1', 'REFUTED')] })],
      tester: [[...search, call('shell', { command })], handIn],
    },
  });
  const runner = makeRunner();
  await runner.run(scene, (checkout) => {
    checkout.write({ 'built/installed': 'from the setup action\n' });
    return { environment: { npm_config_registry: `http://localhost:${registry.port}/` } };
  });

  expectBlind(scene);
  const { results } = scene.asked('tester')[1];
  expect(results).toMatch(/refused.*the database answers.*from the setup action/s);
  expect(results).not.toContain(runner.secret);
  expect(scene.github.reviews[0].body).toContain('✅ It gives 2.');
  expect(scene.github.reviews[0].body).not.toContain('The sandbox is off');
});
