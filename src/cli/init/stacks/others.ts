import { shellQuoted } from '../../../text/shell-command.js';
import { asInCi, inputOf, runs } from '../ci-habits.js';
import { type Detector, ignoring, pathFromRoot, using, VERSION } from './stack.js';

export const rust: Detector = (files, ci) => {
  const manifest = files.read('Cargo.toml');
  if (manifest === undefined) return undefined;
  const all = /^\[workspace\]/m.test(manifest) ? ' --workspace' : '';
  const install = `${files.folder === '.' ? '' : `cd ${shellQuoted(files.folder)} && `}rustup toolchain install`;
  return {
    name: 'Rust',
    // Hosted runners have the stable one, and the sandbox could not install another.
    toolchain: files.find('rust-toolchain.toml', 'rust-toolchain') ? [{ name: 'Install Rust', run: install }] : [],
    setup: [files.has('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch'],
    checks: {
      test: `cargo test${all} --no-fail-fast`,
      lint: asInCi(ci, /^cargo clippy\b/) ?? (runs(ci, /\bcargo clippy\b/) && `cargo clippy${all}`),
      format: runs(ci, /\bcargo fmt\b/) && 'cargo fmt --all --check',
    },
  };
};

export const go: Detector = (files) =>
  files.has('go.mod')
    ? {
        name: 'Go',
        toolchain: [using('actions/setup-go', { 'go-version-file': pathFromRoot(files, 'go.mod'), cache: false })],
        setup: ['go mod download'],
        checks: { test: 'go test ./...', lint: 'go vet ./...' },
      }
    : undefined;

export const java: Detector = (files, ci) => {
  const isMaven = files.has('pom.xml');
  if (!isMaven && !files.find('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'))
    return undefined;
  const asCi = (input: string): string | undefined => inputOf(ci, 'actions/setup-java', input, VERSION);
  const inputs = { distribution: asCi('distribution') ?? 'temurin', 'java-version': asCi('java-version') ?? '21' };
  return {
    name: `Java with ${isMaven ? 'Maven' : 'Gradle'}`,
    toolchain: [using('actions/setup-java', inputs)],
    setup: [],
    checks: {
      test: isMaven
        ? `${files.has('mvnw') ? './mvnw' : 'mvn'} --batch-mode --fail-at-end verify`
        : `${files.has('gradlew') ? './gradlew' : 'gradle'} --no-daemon --continue check`,
    },
  };
};

export const ruby: Detector = (files, ci) => {
  const gems = files.read('Gemfile');
  if (gems === undefined) return undefined;
  const pinned = files.read('.ruby-version')?.trim() ?? '';
  const version = VERSION.test(pinned) ? pinned : (inputOf(ci, 'ruby/setup-ruby', 'ruby-version', VERSION) ?? 'ruby');
  const runner = files.has('.rspec')
    ? 'rspec'
    : files.has('bin/rails')
      ? 'rails test'
      : files.has('Rakefile') && 'rake test';
  return {
    name: 'Ruby',
    toolchain: [using('ruby/setup-ruby', { 'ruby-version': version })],
    // The sandbox cannot write among Ruby's own gems.
    setup: [...ignoring(files, '.bundle'), 'bundle config set --local path .bundle/gems', 'bundle install'],
    checks: {
      test: runner && `bundle exec ${runner}`,
      lint: files.has('.rubocop.yml') && gems.includes('rubocop') && 'bundle exec rubocop',
    },
  };
};

export const make: Detector = (files) => {
  const [, target] = /^(test|check):/m.exec(files.read('Makefile') ?? '') ?? [];
  return target
    ? { name: 'Make', toolchain: [], setup: [], checks: { test: `make --keep-going ${target}` } }
    : undefined;
};
