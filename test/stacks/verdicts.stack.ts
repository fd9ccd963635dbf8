// The rules for checks and proof, on the output of real runners.
import { describe, expect, test } from 'vitest';
import { runChecksOn } from '../unit/workspace/checks/run-checks.ts';
import { proofOf } from '../unit/workspace/proof/prove.ts';
import { SOLUTION, tests, VARIABLES } from './dotnet.ts';
import { FAILS, MVN, PASSES, pom, testClass } from './java.ts';

const PYTHON = { 'test_b.py': 'def test_later(): pass' };
const BROKEN_PYTHON = { 'test_b.py': 'def test_later(): assert False' };

describe.each([
  {
    run: 'cargo test',
    keepGoing: '--no-fail-fast',
    base: {
      'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': '#[test] fn old() { panic!() }',
      'tests/api.rs': '#[test] fn later() {}',
    },
    broken: { 'tests/api.rs': '#[test] fn later() { panic!() }' },
  },
  {
    run: 'pytest -x',
    keepGoing: '--maxfail=0',
    base: { ...PYTHON, 'test_a.py': 'def test_old(): assert False' },
    broken: BROKEN_PYTHON,
  },
  {
    run: 'pytest',
    keepGoing: '--continue-on-collection-errors',
    base: { ...PYTHON, 'test_a.py': 'import gone' },
    broken: BROKEN_PYTHON,
  },
  {
    run: `${MVN} test`,
    keepGoing: '--fail-at-end',
    base: {
      'pom.xml': pom('all', '<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>'),
      'a/pom.xml': pom('a'),
      'b/pom.xml': pom('b'),
      ...testClass('ATest', FAILS, 'a'),
      ...testClass('BTest', PASSES, 'b'),
    },
    broken: testClass('BTest', '@Test public void passes() { Assert.fail("broken"); }', 'b'),
  },
])('an old failure that stops $run', ({ run, keepGoing, base, broken }) => {
  const [stops, goesOn] = [run, `${run} ${keepGoing}`].map((command, index) => ({
    name: `tests-${index}`,
    run: command,
  }));
  const environment = { PATH: process.env.PATH, HOME: process.env.HOME, RUSTUP_HOME: process.env.RUSTUP_HOME };

  test('hides what the change breaks, which the keep-going form finds', async () => {
    expect((await runChecksOn(base, broken, [stops, goesOn], { environment })).statuses).toEqual([
      'inconclusive',
      'failed',
    ]);
  });

  test('is excused in the keep-going form when the change breaks nothing', async () => {
    expect((await runChecksOn(base, { notes: '' }, [goesOn], { environment })).statuses).toEqual(['failing-before']);
  });
});

const settings = Object.entries(VARIABLES).map(([name, value]) => `${name}='${value}'`);
const php = (body: string) =>
  `<?php require_once 'sum.php'; class SumTest extends PHPUnit\\Framework\\TestCase { ${body} }`;
const java = (body: string) => ({ 'src/main/java/Sum.java': `public class Sum { ${body} }` });
const JAVA_TEST = '@Test public void adds() { Assert.assertEquals(2, Sum.two()); }';

describe.each([
  {
    flaw: 'does not compile under dotnet',
    run: `${settings.join(' ')} dotnet test`,
    name: 'SumTests.Adds',
    base: { ...SOLUTION, 'Sum.cs': 'public class Sum { public static int Two() => 3; }' },
    red: tests('public static void Adds() { if (Sum.Two() != 2) throw new Exception("is not two"); }'),
    final: { 'Sum.cs': 'public class Sum { public static int Two() => 2; }' },
    flawed: { base: { ...SOLUTION, 'Sum.cs': 'public class Sum {}' } },
  },
  {
    flaw: 'does not load under PHPUnit',
    run: 'phpunit tests',
    name: 'SumTest::testAdds',
    base: { 'sum.php': '<?php trait Numbers { function two() { return 3; } }' },
    red: { 'tests/SumTest.php': php('use Numbers; function testAdds() { $this->assertSame(2, $this->two()); }') },
    final: { 'sum.php': '<?php trait Numbers { function two() { return 2; } }' },
    flawed: { base: { 'sum.php': '<?php' } },
  },
  {
    flaw: 'is skipped with the fix under Maven',
    run: `${MVN} test`,
    name: 'SumTest.adds',
    base: { 'pom.xml': pom('sum'), ...java('static int two() { return 3; }') },
    red: testClass('SumTest', `@Before public void check() { Assume.assumeTrue(Sum.two() > 0); } ${JAVA_TEST}`),
    final: java('static int two() { return 2; }'),
    flawed: { final: java('static int two() { return 0; }') },
  },
])('a test that $flaw', ({ run, name, base, red, final, flawed }) => {
  const story = { base, red, final, test: { run, symptom: null, report: 'two is three' } };

  test('proves nothing', async () => {
    expect(await proofOf({ ...story, ...flawed })).toMatchObject({ verdict: 'refused' });
  });

  test('proves the fix once it runs on both sides', async () => {
    expect(await proofOf(story)).toMatchObject({ verdict: 'proven', tests: [name] });
  });
});
