// The programs that `init` knows, by what they are for. Any other is judged by its name and its place in the job.

/** Matches a call that starts with one of these patterns, which are separated by commas or lines. */
const startsWith = (patterns: string): RegExp =>
  new RegExp(
    `^(${patterns
      .trim()
      .split(/\s*[,\n]\s*/)
      .join('|')})( |$)`,
  );

export const IGNORED = startsWith(`
  echo, printf, ls, cat, pwd, env, printenv, which, type, file, set, export, local, shopt, exit, true, false, :, \\[\\[?, sleep, date, df
  du, free, nproc, uname, whoami, tree, head, tail, tee, grep, sed(?!.* -i), eval, stat, awk, sort, wc, tr, cut, find, jq, ulimit, trap
  git(?! submodule| clone| lfs| push| config), git (submodule|lfs|config), gh(?! release download), bundle config (set )?(--local )?path, kill, pkill, s?ccache, .* --(help|version)$, \\S+ (-?version|--info)$
  (node|npm|pnpm|yarn|bun|php|composer|ruby|gem|bundle|python\\S*|pip3?|rust\\w+|cargo|mvnw?|gradlew?|elixir|\\S*(cc|clang|\\+\\+)) -[vV]$
  (pip3?|uv pip|npm|pnpm|yarn|poetry|pdm|composer|bundle|conda|go|uv)( -\\S+)* (list|ls|freeze|show|info|env|tree|why|audit|outdated|cache|store)
  (mvn|gradle)w? (clean|--stop)$, nx-cloud, nvm, unset, declare, ssh-(add|agent|keyscan), brew, choco, apk, dnf, yum, pacman, zypper, cc-test-reporter, goveralls, php-coveralls, bash <\\(curl.*codecov.*
  commitlint, coverage (report|xml|html|lcov|json|combine), codecov, coveralls, (nyc|c8) report, go tool cover, lcov, gcovr, genhtml
  python[\\d.]* (-c .*print.*|-VV), site$, lscpu, node -[pe], docker[ -]compose .*\\b(down|logs|ps|stop), docker (ps|logs|info|images), rustup show
`);
export const PUBLISHES = startsWith(`
  (npm|pnpm|yarn|yarn npm|bun|cargo|poetry|uv|hatch|jsr|lerna|changeset|pkg-pr-new|deno) publish, twine upload, gem push, git push
  dotnet nuget push, docker push, semantic-release, goreleaser, vercel, netlify, wrangler deploy, mkdocs gh-deploy, mvnw? .*\\bdeploy
`);
const MANAGERS = '(poetry|pdm|pipenv|uv|hatch)';
export const TOOLS = startsWith(`
  sudo, apt(-get)?, add-apt-repository, vcpkg, rustup, gu install, corepack, (pipx|uv tool|uv python|go|cargo|gem) b?install, gem update
  (npm|pnpm) (.* )?(-[a-z]?g[a-z]?|--global), (yarn|composer) global, dotnet tool install .*(-g|--global), playwright install(-deps)?
  pip3? install( -\\S+| pip| wheel| setuptools)* ${MANAGERS}\\b(?!-)\\S*$
`);
export const INSTALLS_ITSELF = startsWith(`
  gem install \\S+\\.gem, cargo install .*--path \\S+, go install( -\\S+)*( \\.\\S*|$), npm (i|install) (-g|--global) \\., sudo( -E)? (g?make|ninja|cmake) (.* )?(--)?install
`);
export const INSTALLS = startsWith(`
  (npm|pnpm|yarn|bun|deno)( -\\S+( [^-\\s]+)?)* (ci|i|install|clean-install), yarn( --[\\w-]+( \\d+)?)*$, (uv )?pip3? install, uv (sync|venv)
  (poetry|pdm|pipenv) (install|sync|config|env use), composer (bin \\S+ )?(install|update|config|require), simple-phpunit install, bundle( install| update| config|$)
  tox .*--notest, tox exec, nox .*--install-only, go mod (download|verify), cargo fetch, dotnet (tool )?restore, mix ((do )?deps.get|local.\\w+|dialyzer --plt), (dart|flutter) pub get, swift package resolve
`);
export const MOVES_FILES = startsWith('mkdir, cp, mv, rm, ln, touch, chmod, tar, zip, unzip, gzip, cmake -E');
export const DATABASE_CLIENT = startsWith('createdb, createuser, psql, mysql, mysqladmin');
export const CONTAINERS = startsWith('docker[ -]compose .*\\bup, docker run .*(-d|--detach)');
export const BUILDS = startsWith(`
  (cargo|go|dotnet|swift|zig|bazel|vite|next|uv|poetry) build, cmake, meson (setup|compile), ninja, g?make, configure, autoreconf
  autogen.sh, bootstrap, mvnw?, gradlew?, mix compile, maturin, rollup, webpack, tsup, tsdown
`);
export const SKIPS_TESTS = /-D(skipTests|maven\.test\.skip)(?!=false)|(-x|--exclude-task) test\b|--no-run|--dry-run/;
export const TESTS = startsWith(`
  pytest, py.test, unittest, vitest, jest, _?mocha, ava, tap, tape, borp, uvu, karma, jasmine, phpunit, pest, rspec, ctest, gotestsum, ginkgo, bats
  simple-phpunit(?! install), paratest, (parallel_)?cucumber, behat, behave, codecept run, prove, busted, (rails|sbt|ninja|lein) (.* )?test
  (\\w*go|cargo( \\+\\S+)?|dotnet|deno|bun|swift|mix|dart|flutter|zig build|meson|bazel|playwright|stack|cabal|ng|artisan|php artisan) test
  cargo (nextest run|llvm-cov|hack test|tarpaulin), (node|tsx) (.* )?--test, (python[\\d.]* )?\\S*(manage|setup|runtests).py( test|$), c8, nyc, coverage run
  (node|tsx|python[\\d.]*|ruby|php)( -\\S+)* (\\S*/)?(run[-_]?)?tests?(/(index|run|all|main))?\\.\\w+
  cargo run (.* )?--manifest-path[= ](\\S*[/_-])?tests?[/_-]\\S*
  mvnw?( -\\S+)*$, mvnw? (.* )?(test|verify|install|package), gradlew? (.* )?(\\S*:)?(test|check|build|\\w+Tests?), cmake .*(--target|-t) (test|check), mix coveralls\\S*
`);
export const STATIC = {
  types: startsWith(
    'tsc, tsgo, vue-tsc, tsd, tstyche, svelte-check, flow, mypy, (based)?pyright, ty check, pyrefly, phpstan, psalm(.phar)?, srb tc, steep',
  ),
  format: startsWith(`
    (test|diff) .*\\(gofmt.*, prettier, oxfmt, dprint, black, isort, gofmt, gofumpt, goimports, c(lang|make)-format\\S*, php-cs-fixer, pint
    (ruff|dotnet|mix|dart|biome) format, (cargo( \\+\\S+)?|go|deno|zig) fmt, rustfmt, (mvnw?|gradlew?) .*spotless:?[cC]heck
  `),
  lint: startsWith(`
    [\\w-]+lint(-cli2?)?, xo, standard, biome, knip, ruff, flake8, pylama, pycodestyle, codespell, rubocop, standardrb, phpcs, phpmd
    revive, staticcheck, go vet, go mod tidy -diff, go run \\S*(lint|staticcheck)\\S*, cargo( \\+\\S+)? (clippy|check), deno (lint|check), shellcheck, typos, mix (credo|dialyzer)
    (dart|flutter) analyze, (poetry|uv lock) (--)?check, composer validate, (mvnw?|gradlew?) (.* )?(?!-)\\S*(checkstyle|ktlint|detekt|pmd|apiCheck)\\S*
    gradlew? (.* )?check
  `),
};
export const REWRITES = startsWith(`
  pre-commit, prek, \\S+ fix$, .* --(fix|fix-only|write|apply|autocorrect)(?!=false), \\S*(format|fmt|imports)\\S* (.* )?-[iw], sed (.* )?-i\\S*, perl (.* )?-p?i\\S*, rubocop (.* )?-[aA], go (mod tidy(?! -diff)|generate|get)
  (composer|yarn( workspace \\S+)?|pnpm|bun|poetry|uv|cargo|bundle) (remove|add|upgrade|up), cargo update, uv lock$, .*spotless:?[aA]pply
`);
export const REWRITES_BY_DEFAULT = startsWith(
  'black, isort, oxfmt, pint, php-cs-fixer fix, rustfmt, (ruff|dotnet|mix|dart) format, (cargo( \\+\\S+)?|go|deno|zig|dprint) fmt',
);
export const ONLY_CHECKS = /--(check|list-different|diff|dry-run|verify-no-changes|test|set-exit-if-changed)/;

export const LANGUAGES = {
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
