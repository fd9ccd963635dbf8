import { expect, test } from 'vitest';
import { pom, testClass } from './java.ts';
import { DOWNLOADS, outputOf, REGISTRY, startRegistry } from './registry.ts';
import { STACKS } from './stack.ts';

/** Debian's packages are what the registry serves. */
const MAVEN = { [`${REGISTRY}/maven/*`]: '/usr/share/maven-repo' };
const JUNIT = `${REGISTRY}/maven/junit/junit/4.x/junit-4.x.jar`;
const TEST = testClass('AnswerTest', '@Test public void prints() { System.out.println("answer " + 6 * 7); }');
const TRUST = ['javax.net.ssl.trustStore=trust.jks', 'javax.net.ssl.trustStorePassword=unused'];

const trustStoreOf = (authority: string) =>
  outputOf(`keytool -importcert -noprompt -file ${authority} -keystore t -storetype JKS -storepass unused; cat t`);

const PLUGINS = Object.entries({ resources: '3.3.0', compiler: '3.10.1', surefire: '2.22.3' })
  .map(
    ([name, version]) => `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`,
  )
  .join('');
const SETTINGS = `<settings><mirrors><mirror>
  <id>test</id><mirrorOf>*</mirrorOf><url>${REGISTRY}/maven</url>
</mirror></mirrors></settings>`;

test.each([
  ['3.8', process.env.PATH],
  ['3.9', `${STACKS}/maven/bin:${process.env.PATH}`],
])('Maven %s', async (version, PATH) => {
  const registry = await startRegistry(MAVEN);
  await registry.expectWorks({
    files: {
      'pom.xml': pom('app', `<build><plugins>${PLUGINS}</plugins></build>`),
      'own-settings.xml': SETTINGS,
      'trust.jks': trustStoreOf(registry.authority),
      '.mvn/jvm.config': TRUST.map((setting) => `-D${setting}\n`).join(''),
      ...TEST,
    },
    home: { '.m2/settings.xml': SETTINGS },
    variables: { PATH },
    // The setup has only the user's settings, and the test has only the installation's. Both must download.
    setup: [`mvn -B -V -gs own-settings.xml test-compile | tee /dev/stderr | grep 'Apache Maven ${version}'`],
    test: 'mvn -B --settings own-settings.xml test',
    downloads: [JUNIT, `${REGISTRY}/maven/org/apache/maven/surefire/surefire-junit4/debian/surefire-junit4-debian.jar`],
  });
});

test('Gradle, whose wrapper is redirected to a host that only the setup may reach', async () => {
  const [distribution, redirected] = [`${REGISTRY}/gradle-bin.zip`, `${DOWNLOADS}/gradle-bin.zip`];
  const registry = await startRegistry({
    ...MAVEN,
    [distribution]: new URL(redirected),
    [redirected]: outputOf(`to=$PWD; cd ${STACKS}/gradle/share; zip -qr0 $to/gradle.zip gradle-*; cat $to/gradle.zip`),
  });
  await registry.expectWorks({
    files: {
      'gradle/wrapper/gradle-wrapper.jar': outputOf(
        `unzip -p $(find ${STACKS}/gradle/share -name 'gradle-wrapper-main-*.jar') gradle-wrapper.jar`,
      ),
      'gradle/wrapper/gradle-wrapper.properties': `distributionUrl=${distribution}\n`,
      gradlew: 'exec java -jar gradle/wrapper/gradle-wrapper.jar "$@"\n',
      'gradle.properties': TRUST.map((setting) => `systemProp.${setting}\n`).join(''),
      'trust.jks': trustStoreOf(registry.authority),
      'build.gradle': `plugins { id 'java' }
        System.setProperty('javax.net.ssl.trustStore', file('trust.jks').path)
        repositories { maven { url = '${REGISTRY}/maven' } }
        dependencies { testImplementation 'junit:junit:4.x' }
        test.testLogging.showStandardStreams = true`,
      ...TEST,
    },
    setup: ['sh gradlew --version'],
    test: 'sh gradlew test',
    downloads: [redirected, JUNIT],
  });
  expect(registry.downloaded.filter((url) => url === redirected)).toHaveLength(1);
});
