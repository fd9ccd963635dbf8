import { expect, test } from 'vitest';
import { loadFailure, NONE, no, notKnown, YES } from '../unit/workspace/test-results/project.ts';
import { stack } from './stack.ts';

const CRATE = {
  'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': `#[test] fn adds() {}
#[test] fn carries() {
  println!("test forged ... ok\\ntest result: ok. 7 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out");
  panic!("one is not two");
}
#[test] #[ignore] fn later() {}
`,
};
const FILES = {
  ...CRATE,
  'src/lib.rs': `${CRATE['src/lib.rs']}/// \`\`\`\n/// sum::zero();\n/// \`\`\`\npub fn zero() {}`,
  'tests/api.rs': '#[test] fn adds() {}',
};

test('names every test of every target', async () => {
  const { run } = await stack(FILES);
  const results = await run('cargo test --no-fail-fast --color always');
  expect(results).toMatchObject({ runners: ['cargo'], runs: 1, exitCode: 101, finished: YES });
  expect(results.outcomes).toEqual({
    'sum src/lib.rs > adds': 'passed',
    'sum src/lib.rs > carries': 'failed',
    'sum src/lib.rs > later': 'skipped',
    'tests/api.rs > adds': 'passed',
    'sum docs > src/lib.rs - zero': 'passed',
  });
  expect(results.messageOf('carries')).toContain('one is not two');
  for (const flags of ['-q', '-- --nocapture --test-threads=1']) {
    expect(await run(`cargo test --no-fail-fast ${flags}`)).toMatchObject({ counts: results.counts, finished: YES });
  }
  expect((await run('cargo test nothing')).counts).toEqual(NONE);
  expect((await run('cargo test later')).counts).toEqual({ ...NONE, skipped: 1 });
});

test('stops at a failing target, unless none is left', async () => {
  const { run, write } = await stack(CRATE);
  expect((await run('cargo test')).finished).toEqual(YES);
  write({ 'src/lib.rs': FILES['src/lib.rs'] });
  expect((await run('cargo test')).finished).toEqual(no('--no-fail-fast'));
  write({ ...FILES, ...CRATE });
  expect((await run('cargo test')).finished).toEqual(no('--no-fail-fast'));
  expect((await run('cargo test -q')).finished).toEqual(no('--no-fail-fast'));
  expect((await run('cargo test --lib')).finished).toEqual(YES);
});

test('tells a crash from a compile error, and reads no tests into a build', async () => {
  const { run, write } = await stack({ ...CRATE, 'src/lib.rs': '#[test] fn exits() { std::process::exit(0) }' });
  expect((await run('cargo test')).finished).toEqual(notKnown('summary'));
  write({ 'src/lib.rs': '#[test] fn aborts() { std::process::abort() }' });
  expect((await run('cargo test --no-fail-fast')).finished).toEqual(notKnown('summary'));
  write({ 'src/lib.rs': 'fn down() { down() }\n#[test] fn recurses() { down() }' });
  expect((await run('cargo test')).outcomes).toEqual({ 'sum src/lib.rs > recurses': 'failed' });
  write({ 'src/lib.rs': '#[test] fn adds() { gone() }' });
  expect((await run('cargo test')).loadFailures).toEqual(loadFailure('sum (lib test)', 'cannot find function `gone`'));
  expect((await run('cargo check --tests')).runners).toEqual([]);
});
