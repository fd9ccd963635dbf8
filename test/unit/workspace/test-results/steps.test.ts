import { expect, test } from 'vitest';
import { resolveSteps, withArguments } from '../../../../src/workspace/test-results/steps.ts';
import { checkoutAt, temporaryFolder } from '../clone.ts';

const SCRIPTS = {
  test: 'cross-env NODE_ENV=test jest --ci',
  prefull: 'eslint .',
  full: 'tsc && npm run unit',
  unit: 'c8 --reporter text mocha "test/**/*.js"',
  covered: 'vitest run',
  postcovered: 'node report.js',
  loop: 'npm run loop',
};

function project(): string {
  const { root, write } = checkoutAt(temporaryFolder());
  write({
    'package.json': JSON.stringify({ scripts: SCRIPTS }),
    'web/package.json': JSON.stringify({ scripts: { test: 'vitest' } }),
    'scripts/check': '#!/bin/sh\nset -e\nruff check .\nfor d in a b; do pytest "$d"; done\n',
  });
  return root;
}

test.each([
  ['npm test', ['jest --ci']],
  ['npm run -s full -- -- --bail', ['eslint .', 'tsc', 'mocha test/**/*.js --bail']],
  ['yarn test sum', ['jest --ci sum']],
  ['pnpm tsc --noEmit', ['tsc --noEmit']],
  ['cd web && npm t 2>&1 | tee log', ['vitest']],
  ['npm test --workspaces', ['npm test --workspaces']],
  ['A=1 uv run --with x python3 -B -m pytest -q', ['pytest -q']],
  ['bundle exec rspec; ./vendor/bin/phpunit', ['rspec', 'phpunit']],
  ['node --experimental-vm-modules node_modules/jest/bin/jest.js', ['jest']],
  ['./scripts/check', ['ruff check .', 'pytest $d (conditional)']],
  ["bash -euo pipefail -c 'go vet ./... && go test ./...'", ['go vet ./...', 'go test ./...']],
  ['make test || cat log', ['make test', 'cat log (conditional)']],
  ['npm run loop', ['npm run loop']],
])('%s runs %j', async (command, expected) => {
  const steps = await resolveSteps(command, project());
  const lines = steps.map(({ program, args, conditional }) =>
    [program, ...args, ...(conditional ? ['(conditional)'] : [])].join(' '),
  );
  expect(lines).toEqual(expected);
});

test.each([
  ['npx jest', "npx jest --out 'a b'"],
  ['npm test', "npm test -- --out 'a b'"],
  ['npm test -- sum', "npm test -- sum --out 'a b'"],
  ['npm run full', "npm run full -- -- --out 'a b'"],
  ['yarn test', "yarn test --out 'a b'"],
  ['npm run covered', undefined],
  ['npx jest | tee log', undefined],
  ['npx jest # all', undefined],
  ['npx jest && echo done', undefined],
  ['./scripts/check', undefined],
])('more arguments for %s give %s', async (command, expected) => {
  expect(await withArguments(command, project(), ['--out', 'a b'])).toBe(expected);
});
