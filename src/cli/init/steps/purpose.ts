// Says what a command is for, from the programs that it leads to and the names of its scripts.

import type { Call } from './called-scripts.js';

/** `check` is a command that is not known, where CI has its checks. */
const STATIC_CHECKS = ['lint', 'types', 'format', 'check'] as const;

export type Purpose =
  | (typeof STATIC_CHECKS)[number]
  | 'test'
  /** Installs a tool on the machine, which the sandbox may not do. */
  | 'tool'
  /** Installs the project itself on the machine. The setup action would do that with the default branch's code. */
  | 'self-install'
  | 'download'
  /** Starts containers for the tests to connect to. */
  | 'containers'
  /** Needs Docker itself. */
  | 'docker'
  | 'install'
  | 'build'
  /** Makes, moves or removes files. */
  | 'files'
  /** Starts a program in the background. */
  | 'server'
  | 'rewrite'
  | 'publish'
  /** Can fail a pull request, but is about something else than the code's behaviour, such as documentation or speed. */
  | 'side'
  /** Prints, reports, or serves only CI itself. */
  | 'ignore'
  | 'other';

export const isStatic = ({ purpose }: { purpose: Purpose }): boolean => STATIC_CHECKS.some((kind) => kind === purpose);
export const isCheck = (command: { purpose: Purpose }): boolean => command.purpose === 'test' || isStatic(command);

/** Matches a call that starts with one of these patterns, which are separated by commas or lines. */
const startsWith = (patterns: string): RegExp =>
  new RegExp(
    `^(${patterns
      .trim()
      .split(/\s*[,\n]\s*/)
      .join('|')})( |$)`,
  );

const IGNORED = startsWith(`
  echo, printf, ls, cat, pwd, env, printenv, which, type, file, set, export, local, shopt, exit, true, false, :, \\[\\[?, sleep, date, df
  du, free, nproc, uname, whoami, tree, head, tail, tee, grep, sed(?! -i), awk, sort, wc, tr, cut, find, jq, ulimit, trap
  git(?! submodule| clone| lfs| push| config), git (submodule|lfs|config), gh, kill, pkill, s?ccache, .* --(help|version)$, \\S+ (-?version|--info)$
  (node|npm|pnpm|yarn|bun|php|composer|ruby|gem|bundle|python\\S*|pip3?|rust\\w+|cargo|mvnw?|gradlew?|elixir|\\S*(cc|clang|\\+\\+)) -[vV]$
  (pip3?|uv pip|npm|pnpm|yarn|poetry|pdm|composer|bundle|conda|go|uv)( -\\S+)* (list|ls|freeze|show|info|env|tree|why|audit|outdated|cache|store)
  (mvn|gradle)w? (clean|--stop)$, nx-cloud, nvm, unset, declare, ssh-(add|agent|keyscan), brew, choco, apk, dnf, yum, pacman, zypper, cc-test-reporter, goveralls, php-coveralls, bash <\\(curl.*codecov.*
  commitlint, coverage (report|xml|html|lcov|json|combine), codecov, coveralls, (nyc|c8) report, go tool cover, lcov, gcovr, genhtml
  python[\\d.]* (-c .*print.*|-VV), site$, lscpu, node -[pe], docker[ -]compose .*\\b(down|logs|ps|stop), docker (ps|logs|info|images), rustup show
`);
const PUBLISHES = startsWith(`
  (npm|pnpm|yarn|yarn npm|bun|cargo|poetry|uv|hatch|jsr|lerna|changeset|pkg-pr-new|deno) publish, twine upload, gem push, git push
  dotnet nuget push, docker push, semantic-release, goreleaser, vercel, netlify, wrangler deploy, mkdocs gh-deploy, mvnw? .*\\bdeploy
`);
const MANAGERS = '(poetry|pdm|pipenv|uv|hatch)';
const TOOLS = startsWith(`
  sudo, apt(-get)?, add-apt-repository, vcpkg, rustup, gu install, corepack, (pipx|uv tool|uv python|go|cargo|gem) b?install, gem update
  (npm|pnpm) (.* )?(-[a-z]?g[a-z]?|--global), (yarn|composer) global, dotnet tool install .*(-g|--global), playwright install(-deps)?
  pip3? install( -\\S+| pip| wheel| setuptools)* ${MANAGERS}\\b(?!-)\\S*$
`);
const INSTALLS_ITSELF = startsWith(`
  gem install \\S+\\.gem, cargo install .*--path \\S+, go install( -\\S+)*( \\.\\S*|$), npm (i|install) (-g|--global) \\., sudo( -E)? (g?make|ninja|cmake) (.* )?(--)?install
`);
const INSTALLS = startsWith(`
  (npm|pnpm|yarn|bun|deno)( -\\S+( [^-\\s]+)?)* (ci|i|install|clean-install), yarn( --[\\w-]+( \\d+)?)*$, (uv )?pip3? install, uv (sync|venv)
  (poetry|pdm|pipenv) (install|sync|config|env use), composer (bin \\S+ )?(install|update|config), bundle( install| config|$)
  tox .*--notest, tox exec, nox .*--install-only, go mod (download|verify), cargo fetch, dotnet (tool )?restore, mix ((do )?deps.get|local.\\w+|dialyzer --plt), (dart|flutter) pub get, swift package resolve
`);
const MOVES_FILES = startsWith('mkdir, cp, mv, rm, ln, touch, chmod, tar, zip, unzip, gzip, cmake -E');
const CONTAINERS = startsWith('docker[ -]compose .*\\bup, docker run .*(-d|--detach)');
const BUILDS = startsWith(`
  (cargo|go|dotnet|swift|zig|bazel|vite|next|uv|poetry) build, cmake, meson (setup|compile), ninja, g?make, configure, autoreconf
  autogen.sh, bootstrap, mvnw?, gradlew?, mix compile, maturin, rollup, webpack, tsup, tsdown
`);
const SKIPS_TESTS = /-DskipTests|-Dmaven\.test\.skip|(-x|--exclude-task) test\b|--no-run|--dry-run/;
const TESTS = startsWith(`
  pytest, py.test, unittest, vitest, jest, _?mocha, ava, tap, tape, borp, uvu, karma, jasmine, phpunit, pest, rspec, ctest, gotestsum, ginkgo, bats
  simple-phpunit(?! install), paratest, codecept run, prove, busted, (rails|sbt|ninja|lein) (.* )?test
  (\\w*go|cargo( \\+\\S+)?|dotnet|deno|bun|swift|mix|dart|flutter|zig build|meson|bazel|playwright|stack|cabal|ng|artisan|php artisan) test
  cargo (nextest run|llvm-cov|hack test|tarpaulin), (node|tsx) (.* )?--test, (python[\\d.]* )?\\S*(manage|setup|runtests).py( test|$), c8, nyc, coverage run
  (node|tsx|python[\\d.]*|ruby|php)( -\\S+)* (\\S*/)?(run[-_]?)?tests?(/(index|run|all|main))?\\.\\w+
  cargo run (.* )?--manifest-path[= ](\\S*[/_-])?tests?[/_-]\\S*
  mvnw?( -\\S+)*$, mvnw? (.* )?(test|verify|install|package), gradlew? (.* )?(\\S*:)?(test|check|build|\\w+Tests?), cmake .*(--target|-t) (test|check), mix coveralls\\S*
`);
const STATIC = {
  types: startsWith(
    'tsc, tsgo, vue-tsc, tsd, tstyche, svelte-check, flow, mypy, (based)?pyright, ty check, pyrefly, phpstan, psalm(.phar)?, srb tc, steep',
  ),
  format: startsWith(`
    (test|diff) .*\\(gofmt.*, prettier, oxfmt, dprint, black, isort, gofmt, gofumpt, goimports, c(lang|make)-format\\S*, php-cs-fixer, pint
    (ruff|dotnet|mix|dart|biome) format, (cargo( \\+\\S+)?|go|deno|zig) fmt, rustfmt, (mvnw?|gradlew?) .*spotless:?[cC]heck
  `),
  lint: startsWith(`
    eslint, oxlint, xo, standard, biome, stylelint, markdownlint\\S*, knip, publint, ruff, flake8, pylint, pylama, pycodestyle, codespell, rubocop, standardrb, phpcs, phpmd
    golangci-lint, golint, revive, staticcheck, go vet, go run \\S*(lint|staticcheck)\\S*, cargo( \\+\\S+)? (clippy|check), deno (lint|check), shellcheck, actionlint, yamllint, typos, mix (credo|dialyzer)
    (dart|flutter) analyze, (poetry|uv lock) (--)?check, composer validate, (mvnw?|gradlew?) .*(checkstyle|ktlint|detekt|pmd|apiCheck)\\S*
    gradlew? (.* )?check
  `),
};
const REWRITES = startsWith(`
  pre-commit, prek, \\S+ fix$, .* --(fix|write|apply|autocorrect)(?!=false), \\S*(format|fmt|imports)\\S* (.* )?-[iw], sed -i, rubocop (.* )?-[aA], go (mod tidy|generate|get)
  (composer|yarn( workspace \\S+)?|pnpm|bun|poetry|uv|cargo|bundle) (require|remove|add|upgrade|up), cargo update, .*spotless:?[aA]pply
`);
const REWRITES_BY_DEFAULT = startsWith(
  'black, isort, oxfmt, pint, php-cs-fixer fix, rustfmt, (ruff|dotnet|mix|dart) format, (cargo( \\+\\S+)?|go|deno|zig|dprint) fmt',
);
const ONLY_CHECKS = /--(check|list-different|diff|dry-run|verify-no-changes|test|set-exit-if-changed)/;

/** Words in the name of a script or target. The first match counts. */
const BY_NAME: [RegExp, Purpose][] = [
  [/\b(publish|deploy|release|upload)\b/, 'publish'],
  [/\b(docs?|bench\w*|perf(ormance)?|clean|report|size|bundle(watch|size)|vuln\w*|audit)\b/, 'side'],
  [/\b(fix|autofix)\b/, 'rewrite'],
  [/\b(types?|typing|typecheck\w*|tsc|mypy|pyright|psalm|(php)?stan|typescript)\b/, 'types'],
  [/\b(format\w*|fmt|prettier)\b/, 'format'],
  [/lint|\b(style|vet|clippy|rubocop|standard|(php)?cs|analy[sz]e)\b/, 'lint'],
  [/\b(install|deps|dependencies|setup|bootstrap|init)\b/, 'install'],
  [/\b(build|compile|bundle|generate|codegen|prepare|migrate)\b/, 'build'],
  [/tests?\b|\b(unit|r?spec|phpunit|e2e|coverage|cover|cov|ci)\b/, 'test'],
  [/check|verify|validate/, 'lint'],
];
export const MAIN_TEST_NAME = /^(tests?|unit|spec|(test|ci)[:_-](ci|unit|all|test|cov|coverage))$/;

const LANGUAGES = {
  node: startsWith('npm, pnpm, yarn, bun, deno, node, turbo, vitest, jest, mocha, eslint, tsc'),
  python: startsWith(
    `python[\\d.]*, pip3?, ${MANAGERS}, pytest, unittest, tox, nox, poe, coverage, mypy, ruff, flake8`,
  ),
  rust: startsWith('cargo'),
  go: startsWith('go, gotestsum, golangci-lint'),
  java: startsWith('mvnw?, gradlew?, sbt'),
  ruby: startsWith('bundle, rake, rspec, rails, rubocop'),
  php: startsWith('composer, phpunit, pest, phpstan'),
  dotnet: startsWith('dotnet'),
  elixir: startsWith('mix'),
  dart: startsWith('dart, flutter'),
  swift: startsWith('swift'),
};
export type Language = keyof typeof LANGUAGES;

export function languageOf(calls: Call[]): Language | undefined {
  const languages = Object.keys(LANGUAGES) as Language[];
  return calls.map(({ line }) => languages.find((name) => LANGUAGES[name].test(line))).find(Boolean);
}

/** These runners test unless they are given a task that is more than a Python version. */
const runsDefault = ({ line, tasks }: Call): boolean =>
  line === 'rake' ||
  (/^[tn]ox\b/.test(line) && (tasks.length === 0 || tasks.some((task) => /(^|-)py(?![a-z])/.test(task))));

const purposeByName = (task: string): Purpose | undefined =>
  BY_NAME.find(([words]) => words.test(task.toLowerCase().replaceAll('_', '-')))?.[1];

/** What a step's or a job's name says about a command that nothing else explains. */
export function purposeByTitle(title = ''): Purpose | undefined {
  const words = title.toLowerCase().replace(/[_-]/g, ' ').trim();
  if (/\b(and|&|run|execute) (\w+ )?(tests?|specs)\b/.test(words)) return 'test';
  if (
    /\b(install|set ?up|create|start|wait|configure|download|fetch|get|load|restore|cache|enable|disable)\b/.test(words)
  )
    return undefined;
  const purpose = purposeByName(words) ?? (/\b(static|quality|spell\w*)\b/.test(words) ? 'lint' : 'other');
  // In "Import test keys" or "Coverage", the command is no test.
  if (purpose === 'test') return /^tests?\b|(tests?|specs|suite)$/.test(words) ? purpose : undefined;
  return isStatic({ purpose }) ? purpose : undefined;
}

export function purposeOf(allCalls: Call[]): Purpose {
  const calls = allCalls.filter(({ line }) => !IGNORED.test(line));
  const [first] = calls;
  if (!first) return allCalls.some(({ line }) => /--(fail-under|exit-code)| audit/.test(line)) ? 'side' : 'ignore';
  const has = (pattern: RegExp): boolean => calls.some(({ line }) => pattern.test(line));
  if (INSTALLS_ITSELF.test(first.line)) return 'self-install';
  if (TOOLS.test(first.line) || /^playwright install/.test(calls.at(-1)?.line ?? '')) return 'tool';
  if (INSTALLS.test(first.line)) return 'install';
  if (has(PUBLISHES)) return 'publish';
  if (/^(docker|cross )/.test(first.line)) return CONTAINERS.test(first.line) ? 'containers' : 'docker';
  const docker = calls.filter(({ line, isOptional }) => !isOptional && /^docker/.test(line));
  if (docker.length > 0)
    return docker.every(({ line }) => CONTAINERS.test(line)) && !has(TESTS) ? 'containers' : 'docker';
  if (calls.every(({ line }) => MOVES_FILES.test(line))) return 'files';

  const named = first.tasks.map(purposeByName).find(Boolean);
  const runsTests = calls.some(({ line }) => TESTS.test(line) && !SKIPS_TESTS.test(line));
  if (named === 'publish') return named;
  if (first.tasks.some((task) => MAIN_TEST_NAME.test(task)) || (named === 'side' && runsDefault(first))) return 'test';
  if (named === 'side') return named;
  // As in `make verify test_all`.
  if (first.tasks.slice(1).some((task) => /^test/.test(task)) && /^g?make /.test(first.line)) return 'test';
  if (runsTests) return named === 'types' ? named : 'test';
  if (named === 'build') return named;
  if (named === 'install') return has(/^(sudo|apt)/) ? 'tool' : named;
  // A test script may do other things in a case that is not ours, such as on a nightly toolchain.
  const usual = calls.filter(({ isOptional }) => !(isOptional && named === 'test'));
  if (usual.some(({ line }) => REWRITES.test(line) || (REWRITES_BY_DEFAULT.test(line) && !ONLY_CHECKS.test(line))))
    return 'rewrite';

  const kinds = new Set(
    usual.flatMap(({ line }) => (['types', 'format', 'lint'] as const).find((kind) => STATIC[kind].test(line)) ?? []),
  );
  if (kinds.size > 0) return kinds.size > 1 ? 'lint' : ([...kinds][0] as Purpose);
  // A script named `coverage` that only prints a report.
  const onlyPrints = calls.length === 1 && allCalls.some(({ line }) => /^coverage (report|xml)/.test(line));
  if (onlyPrints) return 'side';
  // By the GNU convention, `make check` is the tests.
  if (/^g?make (.* )?(dist)?check( |$)/.test(first.line) || (!named && runsDefault(first))) return 'test';
  if (named) return named;
  if (has(/^(sudo|apt)/)) return 'tool';
  if (has(INSTALLS)) return 'install';
  if (/^((ba)?sh <\()?(curl|wget) (?!.*(localhost|127\.0\.0\.1))/.test(first.line)) return 'download';
  return has(BUILDS) ? 'build' : (purposeBehindLauncher(first) ?? 'other');
}

/** A program that is not known often only starts a known one, as in `dbus-run-session -- pytest`. */
function purposeBehindLauncher(call: Call): Purpose | undefined {
  const words = call.line.split(' ');
  if (words.some((word) => /^(install|add|download)$/.test(word))) return undefined;
  const rests = words.flatMap((before, index) =>
    /^-\w$/.test(before)
      ? []
      : words
          .slice(index + 1)
          .join(' ')
          .replace(/^\S*\//, ''),
  );
  const line = rests.find((rest) => [TESTS, ...Object.values(STATIC)].some((pattern) => pattern.test(rest)));
  return line === undefined ? undefined : purposeOf([{ ...call, line, tasks: [] }]);
}

/** Whether the command leads to a known test runner, or has the usual name of the tests. */
export const isSureTest = (calls: Call[]): boolean =>
  calls.some(({ line }) => TESTS.test(line) || /^g?make (.* )?check$/.test(line)) ||
  calls.some(runsDefault) ||
  calls.some((call) => call.tasks.some((task) => MAIN_TEST_NAME.test(task)) || purposeBehindLauncher(call) === 'test');
