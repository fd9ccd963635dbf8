/** Classifies the lines of a log, by the conventions that test runners, compilers and linters share. */

export type Kind =
  /** Names a failing test. */
  | 'test'
  /** An error of a compiler or linter. */
  | 'diagnostic'
  /** An exception, failed assertion or crash. */
  | 'message'
  /** Mentions an error, but in no form that we know. */
  | 'suspect'
  /** Counts failures, or says that a command failed without saying why. */
  | 'summary'
  /** A passing test, progress or a warning. */
  | 'routine'
  /** A path alone, under which some linters list its problems. */
  | 'file'
  | 'other';

/**
 * A class, not an object literal. V8 can decide that a literal's objects live long, and then a large log's lines pile
 * up in memory between full collections.
 */
export class LogLine {
  constructor(
    readonly text: string,
    /** The text without indentation, or the prefix of a tool that runs other tools. */
    readonly body: string,
    readonly kind: Kind,
    /** The pattern that it matched. Runners often list all failures in one form and then explain them in another. */
    readonly form: RegExp | undefined,
  ) {}
}

const TASK_PREFIX = /^(?:[\w@/-]+(?::[a-z][a-z-]*)+: |[a-z][\w.-]*[-_]\d+ +\| |#\d+ \d+\.\d+ |##\[error\](?=\S))/;

/** The first match decides, so that a passing test is routine whatever its name says. */
const FORMS: [Kind, RegExp][] = [
  ['message', /\bAssertion [`'‘].* failed/],
  [
    'routine',
    /^(?:[✓✔√○↓﹣▶⚠]|ok\b|PASS(?:ED)?\b|Passed |SKIP(?:PED)?\b|XFAIL\b|--- (?:PASS|SKIP)|=== [A-Z]+ |# Subtest:|\(pass\)|\[ *(?:OK|RUN|PASSED) *\]|● Console)/,
  ],
  [
    'routine',
    /(?: \.\.\. ?(?:ok|ignored|skipped|expected failure)\b.{0,80}| (?:PASSED|SKIPPED|XFAIL|XPASS)(?: \(.{0,200}\))?(?: +\[ *\d+%\])?|\.{3} *Passed +[\d.]+ sec)$|^\[gw\d+\] .{0,8}PASSED /,
  ],
  ['routine', /^(?:not ok|✖).* # (?:TODO|SKIP)\b/i],
  ['routine', /^(?:\S+: |\d+:\d+ +|npm |\[|::)?warn(?:ing)?\b(?!\] \S+$)|^\S+:\d+: \w*Warning: /i],
  // Quoted source code and stack frames.
  ['other', /^(?:>? *\d+ ?[|│]|[|│]|at |File "|❯ \S+:\d+:\d+$|\S+: note: )/],

  [
    'summary',
    /^(?:(?:#|ℹ) (?:tests|pass|fail|cancelled) \d|\d+ (?:passing|failing)\b|(?:Test Suites|Test Files|Tests|Snapshots|Errors):? +\d|test result:|[✖×] (?:\d+ problems?|failing tests:)|(?:FAIL|FAILED|[Ff]ailures:)$|FAILED \(|Found \d+ errors?|\d+ (?:errors?|examples?|tests?|runs?)(?:,| generated|$)|(?:=+ )?\d+ (?:failed|passed|errors?)\b|[=⎯]+ (?:FAILURES|ERRORS|Failed \w+ \d+) |(?:\[\w+\] )?Tests run: \d|\[ +FAILED +\] \d+ tests?,|\d+ FAILED TESTS?$|\d+% tests passed|❯ \S+ \(\d+ tests?)/,
  ],
  [
    'summary',
    /^(?:g?make(?:\[\d+\])?: (?:\*\*\* \[|Target )|npm (?:ERR!|error) (?:Lifecycle|Test failed|code|path|workspace|location|command|A complete log|$)|ELIFECYCLE|error Command failed|error: (?:could not compile|test failed, to rerun|aborting due to|\d+ targets? failed|script ".*" exited)|error: '\d+ subtests? failed|Process completed with exit code|exit status \d|(?:\[\w+\] )?BUILD FAIL|ninja: build stopped|collect2: error)/,
  ],

  ['test', /^not ok\b/],
  ['test', /^(?:[✕✖✗✘×]|\(fail\)|\[ *FAIL(?:ED)? *\]|--- FAIL:|Failed(?= \S+ \[))\s*\S/],
  ['test', /^(?:FAIL(?:ED)?:?\s+\S|ERROR:? \S+(?:::|\.py\b| \([\w.]+\)$)|rspec \.\/)/],
  [
    'test',
    /\S(?: |\.\.\.|:)(?:FAILED|FAIL)(?::|!?$| +[[(]| \S+::)|(?:::\S+|\.\.\.) ERROR\b|\*\*\*(?:Failed|Exception|Timeout)|<<< (?:FAILURE|ERROR)!/,
  ],
  ['test', /^(?:● \S|_{3,} \S.* _{3,}$|---- \S.* stdout ----$)/],
  ['test', /^\d+\) \S/],

  [
    'diagnostic',
    /^(?:\S+?(?::\d+|\(\d+,\d+\)|\.\w+)(?::\d+)?(?::| -) (?:fatal )?error\b|\d+:\d+ +(?:error|✖) |(?:fatal )?error(?:\[\w+\]| [A-Z]+\d+)?: |e: \S|\[ERROR\] \S+:\[?\d)|: undefined reference to /,
  ],
  [
    'diagnostic',
    /^(?:\S+\.\w+:\d+:\d+:? \S|\S+\.\w+:\d+: [A-Z]+\d+ |[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]|\[warn\] \S+$|[Ww]ould reformat:? \S|Diff in \S|\S+ (?:format|parse|organizeImports) ━)/,
  ],

  ['message', /^(?:E {2,}|Uncaught |Caused by: |\S+:\d+: )?(?:[\w$]+[.:]+)*\w*(?:Error|Exception)(?: \[\w+\])?(?::|$)/],
  [
    'message',
    /^(?:E {3}\S|panic: |fatal(?: error)?: |thread '.*' .{0,12}panicked|Exception in thread|assertion\b.* failed|Failure\/Error:|g?make(?:\[\d+\])?: \*\*\* |\S+:\d+: Failure$)|Segmentation fault|: (?:command )?not found$|ERROR: \w+Sanitizer/,
  ],

  [
    'suspect',
    /\b(?:ERROR|FATAL|FAIL(?:ED|URE)?|ERR!|Killed|Aborted)(?!\w)|\b(?:[Ee]rror|[Ff]atal|[Ff]ail(?:ed|ure)?)(?::(?!:)|\])|^::error\b|\b[Ff]ailed(?: to | with |[.!]?$)|^[Ee]rror |\btimed out\b|^Traceback \(/,
  ],
  ['file', /^(?:[A-Za-z]:)?[\w@.\\/()[\]+-]*[\\/][^\s:]*\.\w{1,10}$/],
];

/** A long line is classified by this many characters at each end. */
const CLASSIFIED_LENGTH = 300;

export function classify(text: string): LogLine {
  const body = text.trim().replace(TASK_PREFIX, '').trimStart();
  const ends =
    body.length > 2 * CLASSIFIED_LENGTH ? body.slice(0, CLASSIFIED_LENGTH) + body.slice(-CLASSIFIED_LENGTH) : body;
  const match = ends === '' ? undefined : FORMS.find(([, form]) => form.test(ends));
  return new LogLine(text, body, match?.[0] ?? 'other', match?.[1]);
}
