import { homedir } from 'node:os';
import { test } from 'vitest';
import { SOLUTION, tests, VARIABLES } from './dotnet.ts';
import { DOWNLOADS, hashOf, outputOf, REGISTRY, startRegistry, tarOf, zipOf } from './registry.ts';

test('Cargo', async () => {
  const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
  const crate = tarOf({
    'answer-1.0.0/Cargo.toml': manifest('answer'),
    'answer-1.0.0/src/lib.rs': 'pub const VALUE: u8 = 42;',
  });
  const url = `${REGISTRY}/crates/answer/1.0.0/download`;
  const registry = await startRegistry({
    [`${REGISTRY}/config.json`]: { dl: `${REGISTRY}/crates` },
    [`${REGISTRY}/an/sw/answer`]: {
      name: 'answer',
      vers: '1.0.0',
      deps: [],
      features: {},
      cksum: hashOf('sha256', crate),
    },
    [url]: crate,
  });
  await registry.expectWorks({
    files: {
      'Cargo.toml': `${manifest('app')}[dependencies]\nanswer = "1"\n`,
      'src/lib.rs': '#[test] fn prints() { println!("answer {}", answer::VALUE); }',
    },
    home: {
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "test"\n[source.test]\nregistry = "sparse+${REGISTRY}/"\n`,
    },
    variables: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${homedir()}/.rustup` },
    setup: ['cargo fetch'],
    test: 'cargo test --lib -- --nocapture',
    downloads: [url],
  });
});

test('Go, whose proxy redirects a large module to a host that only the setup may reach', async () => {
  const [versions, redirected] = [`${REGISTRY}/modules.test/answer/@v`, `${DOWNLOADS}/answer.zip`];
  const mod = 'module modules.test/answer\n';
  const registry = await startRegistry({
    [`${versions}/v1.0.0.info`]: { Version: 'v1.0.0' },
    [`${versions}/v1.0.0.mod`]: mod,
    [`${versions}/v1.0.0.zip`]: new URL(redirected),
    [redirected]: zipOf({
      'modules.test/answer@v1.0.0/go.mod': mod,
      'modules.test/answer@v1.0.0/answer.go': 'package answer\nconst Value = 42\n',
    }),
  });
  await registry.expectWorks({
    files: {
      'go.mod': 'module app\ngo 1.21\nrequire modules.test/answer v1.0.0\n',
      'app_test.go': `package app\nimport ("testing"; "modules.test/answer")\nfunc TestPrints(t *testing.T) { t.Log("answer", answer.Value) }\n`,
    },
    variables: { GOPROXY: REGISTRY, GOSUMDB: 'off' },
    setup: ['go mod download all'],
    test: 'go test -v -vet=off',
    downloads: [redirected],
  });
});

test('Bundler', async () => {
  const gem = outputOf('gem build -q answer.gemspec >&2; cat answer-1.0.0.gem', {
    'answer.gemspec': `Gem::Specification.new('answer', '1.0.0') { |s| s.summary = 'x'; s.authors = ['x']; s.files = ['lib/answer.rb'] }`,
    'lib/answer.rb': 'ANSWER = 42',
  });
  const [info, url] = [`---\n1.0.0 |checksum:${hashOf('sha256', gem)}\n`, `${REGISTRY}/gems/answer-1.0.0.gem`];
  const registry = await startRegistry({
    [`${REGISTRY}/versions`]: `created_at: 2020-01-01T00:00:00Z\n---\nanswer 1.0.0 ${hashOf('md5', info)}\n`,
    [`${REGISTRY}/info/answer`]: info,
    [url]: gem,
  });
  await registry.expectWorks({
    files: { Gemfile: `source '${REGISTRY}'\ngem 'answer'\n`, 'test.rb': `require 'answer'; puts "answer #{ANSWER}"` },
    setup: ['bundle install'],
    test: 'bundle exec ruby test.rb',
    downloads: [url],
  });
});

test('Composer, whose archives are on a host that only the setup may reach', async () => {
  const url = `${DOWNLOADS}/answer.zip`;
  const version = {
    name: 'acme/answer',
    version: '1.0.0',
    dist: { type: 'zip', url },
    autoload: { files: ['answer.php'] },
  };
  const registry = await startRegistry({
    [`${REGISTRY}/packages.json`]: { packages: { 'acme/answer': { '1.0.0': version } } },
    [url]: zipOf({ 'answer/answer.php': '<?php const ANSWER = 42;' }),
  });
  const repositories = [{ type: 'composer', url: REGISTRY }, { 'packagist.org': false }];
  await registry.expectWorks({
    files: {
      'composer.json': JSON.stringify({
        repositories,
        require: { 'acme/answer': '1.0.0' },
        scripts: { test: 'php test.php' },
      }),
      'test.php': "<?php require 'vendor/autoload.php'; echo 'answer ', ANSWER;",
    },
    setup: ['composer install'],
    test: 'composer test',
    downloads: [url],
  });
});

test('NuGet', async () => {
  const url = `${REGISTRY}/flat/answer/1.0.0/answer.1.0.0.nupkg`;
  const registry = await startRegistry({
    [`${REGISTRY}/index.json`]: {
      version: '3.0.0',
      resources: [{ '@id': `${REGISTRY}/flat/`, '@type': 'PackageBaseAddress/3.0.0' }],
    },
    [`${REGISTRY}/flat/answer/index.json`]: { versions: ['1.0.0'] },
    [url]: zipOf({
      'Answer.nuspec':
        '<package><metadata><id>Answer</id><version>1.0.0</version><authors>x</authors><description>x</description></metadata></package>',
      'build/Answer.props':
        '<Project><ItemGroup><Compile Include="$(MSBuildThisFileDirectory)Answer.cs" /></ItemGroup></Project>',
      'build/Answer.cs': 'public class Answer { public const int Value = 42; }',
    }),
  });
  const { 'nuget.config': _, ...solution } = SOLUTION;
  const { PATH, DOTNET_ROOT, ...quiet } = VARIABLES;
  const dotnet = `${Object.entries(quiet)
    .map((entry) => entry.join('='))
    .join(' ')} dotnet`;
  const reference = '<PackageReference Include="Answer" Version="1.0.0" />';
  await registry.expectWorks({
    files: {
      ...solution,
      'Sum.csproj': solution['Sum.csproj'].replace('</ItemGroup>', `${reference}</ItemGroup>`),
      ...tests('public static void Writes() { File.WriteAllText("/tmp/answer", "answer " + Answer.Value); }'),
    },
    home: {
      '.nuget/NuGet/NuGet.Config': `<configuration><packageSources><clear /><add key="test" value="${REGISTRY}/index.json" /></packageSources></configuration>`,
    },
    variables: { PATH, DOTNET_ROOT },
    setup: [`${dotnet} restore`],
    test: `${dotnet} test --no-restore && cat /tmp/answer`,
    downloads: [url],
  });
});
