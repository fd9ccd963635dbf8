import picomatch from 'picomatch';

/** Test files and their fixtures, by the conventions of each ecosystem. */
export const isTestFile: (path: string) => boolean = picomatch(
  [
    '**/{test,tests,Tests,spec,specs,e2e,cypress,__tests__,__mocks__,__snapshots__,__fixtures__,testdata}/**',
    '**/*[._-]{test,tests,spec,unittest}.*',
    '**/*.{test-d,cy}.*',
    '**/test{,s,_*}.*',
    '**/*{Test,Tests,Spec}.*',
    '**/*.{Test,Tests,UnitTests}/**',
    '**/src/*Test/**',
    '**/{conftest.py,*.bats,*.feature}',
    't/**',
  ],
  { dot: true },
);

/** Fixtures that are outside the test folders. */
export const isFixture: (path: string) => boolean = picomatch(
  ['**/{fixture,fixtures,snapshots,golden,goldens,test-data,test_data,test-fixtures}/**', '**/*.{snap,golden}'],
  { dot: true },
);

/** Source code, as opposed to data, settings and prose. */
export function isCodeFile(path: string): boolean {
  return /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kts?|scala|groovy|clj[cs]?|php|exs?|erl|[cf]s|vb|swift|dart|lua|(?:ba)?sh|p[lm]|[ch](?:c|h|pp|xx)?|mm?|hs|jl|r|zig)$/i.test(
    path,
  );
}

/** Files that hold nothing but the settings of a test runner, a linter or a type checker, or the commands that run them. */
export const definesChecks: (path: string) => boolean = picomatch(
  [
    '**/{jest,vitest,playwright,cypress,ava,eslint,prettier,stylelint}.{config,workspace,setup}.*',
    '**/{karma.conf.*,biome.json*,tsconfig*.json,.mocharc*,.nycrc*,.c8rc*,.oxlintrc*}',
    '**/.{eslint,prettier,stylelint}{rc*,ignore}',
    '**/{pytest.ini,.pytest.ini,tox.ini,noxfile.py,conftest.py,mypy.ini,.mypy.ini,ruff.toml,.ruff.toml}',
    '**/{.flake8,.pylintrc,.coveragerc,pyrightconfig.json,.pre-commit-config.yaml}',
    '**/{.golangci.*,clippy.toml,.clippy.toml,rustfmt.toml,.rustfmt.toml,nextest.toml,.clang-tidy,.clang-format}',
    '**/{.rspec,.rubocop*.yml,Rakefile,phpunit*.xml*,phpstan*.neon*,checkstyle*.xml,*.runsettings}',
  ],
  { dot: true },
);
