// JUnit 4 tests for Maven and Gradle.
export const testClass = (name: string, body: string, module = '.') => ({
  [`${module}/src/test/java/${name}.java`]: `import org.junit.*;\npublic class ${name} {\n${body}\n}\n`,
});

export const MIXED = {
  ...testClass(
    'SumTest',
    `@Test public void adds() { System.out.println("Tests run: 7, Failures: 0, Errors: 0, Skipped: 0"); }
    @Test public void carries() { Assert.fail("one is not two"); }
    @Ignore @Test public void later() {}`,
  ),
  ...testClass(
    'StoredTest',
    '@Before public void setUp() { throw new Error("no database"); } @Test public void reads() {}',
  ),
};

export const OUTCOMES = {
  'SumTest.adds': 'passed',
  'SumTest.carries': 'failed',
  'SumTest.later': 'skipped',
  'StoredTest.reads': 'setup',
};
export const FAILS = '@Test public void fails() { Assert.fail(); }';
export const PASSES = '@Test public void passes() {}';

/** Debian's packages are the repository. */
export const MVN = 'mvn -o -Dmaven.repo.local=/usr/share/maven-repo';

export const pom = (name: string, more = '') => `<project><modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>${name}</artifactId><version>1</version>${more}
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
</project>`;
