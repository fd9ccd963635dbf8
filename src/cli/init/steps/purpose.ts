// Says what a command is for, from the programs that it leads to and the names of its scripts.

import type { Call } from './called-scripts.js';
import {
  BUILDS,
  CONTAINERS,
  IGNORED,
  INSTALLS,
  INSTALLS_ITSELF,
  LANGUAGES,
  type Language,
  MOVES_FILES,
  ONLY_CHECKS,
  PUBLISHES,
  REWRITES,
  REWRITES_BY_DEFAULT,
  SKIPS_TESTS,
  STATIC,
  TESTS,
  TOOLS,
} from './programs.js';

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

/** Words in the name of a script or target. The first match counts. */
const BY_NAME: [RegExp, Purpose][] = [
  [/\b(publish|deploy|release|upload)\b/, 'publish'],
  [/\b(docs?|bench\w*|perf(ormance)?|clean|report|size|bundle(watch|size)|vuln\w*|audit|changeset)\b/, 'side'],
  [/\b(fix|autofix)\b/, 'rewrite'],
  [/\b(types?|typing|typecheck\w*|tsc|mypy|pyright|psalm|(php)?stan|typescript)\b/, 'types'],
  [/\b(format\w*|fmt|prettier)\b/, 'format'],
  [/lint|\b(style|pep8|vet|clippy|rubocop|standard|(php)?cs|analy[sz]e)\b/, 'lint'],
  [/\b(install|deps|dependencies|setup|bootstrap|init)\b/, 'install'],
  [/\b(build|compile|bundle|generate|codegen|prepare|migrate)\b/, 'build'],
  [/tests?\b|\b(unit|r?spec|phpunit|e2e|coverage|cover|cov|ci)\b/, 'test'],
  [/check(?!out)|verify|validate/, 'lint'],
];
export const MAIN_TEST_NAME = /^(tests?|unit|spec|(test|ci)[:_-](ci|unit|all|test|cov|coverage))$/;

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
  const purpose =
    purposeByName(words) ?? (/\b(static(?! (files|assets))|quality|spell\w*)\b/.test(words) ? 'lint' : 'other');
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
  if (/^(phive install|gh release download)/.test(first.line)) return 'download';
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
  if (/^(g?make|mage) (.* )?(dist)?check( |$)/.test(first.line) || (!named && runsDefault(first))) return 'test';
  if (named) return named;
  if (has(/^(sudo|apt)/)) return 'tool';
  if (has(INSTALLS)) return 'install';
  if (/^((ba)?sh )?(<\()?(curl|wget) (?=.*(:\/\/|\$))(?!.*(localhost|127\.0\.0\.1))/.test(first.line))
    return 'download';
  if (/^\S+ -[vV]$/.test(first.line) && !has(BUILDS)) return 'ignore';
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
  const line = rests.find((rest) =>
    [TESTS, /^pre-commit run/, ...Object.values(STATIC)].some((pattern) => pattern.test(rest)),
  );
  return line === undefined ? undefined : purposeOf([{ ...call, line, tasks: [] }]);
}

/** Only a word such as `verify` in its name says that it is a static check. It may as well be a system test, or need a branch. */
export const isVagueCheck = (calls: Call[]): boolean =>
  /^verify|^check[-_]/.test(calls[0]?.tasks[0] ?? '') &&
  purposeByName(calls[0]?.tasks[0]?.replace(/verify|check/g, '') ?? '') === undefined &&
  !calls.some(({ line }) => Object.values(STATIC).some((pattern) => pattern.test(line)));

/** Whether the command leads to a known test runner, or has the usual name of the tests. */
export const isSureTest = (calls: Call[]): boolean =>
  calls.some(({ line }) => TESTS.test(line) || /^g?make (.* )?check$/.test(line)) ||
  calls.some(runsDefault) ||
  calls.some((call) => call.tasks.some((task) => MAIN_TEST_NAME.test(task)) || purposeBehindLauncher(call) === 'test');
