import { collapseWhitespace } from '../whitespace.js';
import { type LogSource, readLines } from './lines.js';
import { testsRunIn } from './summary-counts.js';

/** What a command's output shows about its run, for where there is no test report. A missing sign proves nothing. */
export interface RunSigns {
  showsSymptom: boolean;
  /** The symptom is in an error's own message, and not merely in the code that is quoted with it. */
  isError: boolean;
  /** The text with which the runner says that it found or ran no test. */
  nothingRan: string | undefined;
  /** The text of a failure to build, load or start, if no test got as far as a failed assertion. */
  broken: string | undefined;
  /** A compiler's error, with its place in the source. */
  buildError: string | undefined;
  /** An assertion failed. */
  asserted: boolean;
}

const MAX_LINE_LENGTH = 16_384;

const NOTHING_RAN =
  /\bno tests? (?:ran|found|to run|were (?:found|executed|run)|executed|match\w*)\b|\bno test (?:files|suites?) found|\[no test files\]|\bcollected 0 items|^Ran 0 tests|^running 0 tests|^[#ℹ] (?:tests|pass) 0$|^0 (?:passing|examples)\b|\bTests run: 0,|must contain at least one test|^Could not find '|^(?:=+ |Tests:? +)?\d+ (?:skipped|deselected|todo|xfailed)(?=$| in \d| \(|, \d+ (?:total|warning|skipped|deselected|todo|xfailed))|^test result: ok\. 0 passed/i;
const SOMETHING_RAN =
  /\b[1-9]\d* (?:passed|passing|failed|failing)\b|^[#ℹ] (?:pass|fail) [1-9]|^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests)|^--- (?:PASS|FAIL)|\bTests run: [1-9]|^[1-9]\d* examples?,|^FAILED \(|^Ran [1-9]\d* tests? in /;
const BROKEN =
  /command not found|^\S*sh: .*: not found$|\bMissing script\b|No rule to make target|\bCannot find (?:module|package)\b|\bERR_MODULE_NOT_FOUND\b|\bNo module named\b|\bImportError(?=: \S| while)|\berrors? during collection|\bERROR collecting\b|\bERROR at setup of\b|(?<=, line \d+, )in setUp(?:Class|Module)?$|\bunittest\.loader\._FailedTest|\bhookFailed\b|"before (?:all|each)" hook|Failed to (?:resolve import|load (?:url|config))|Test suite failed to run|could not compile|\[(?:build|setup) failed\]|COMPILATION ERROR|\berror TS\d+|undefined reference to|^\S+\.\w+:\d+:\d+: (?:fatal )?error\b|cannot load such file|can't open file|file or directory not found|\bERESOLVE\b|\bENOTFOUND\b|\bEAI_AGAIN\b|Could not resolve (?:host|dependencies)|\bNo matching distribution\b/;
/**
 * A whole file failed. That counts as a failure to load, unless a test is also named as failed, which may have thrown
 * the same error.
 */
const UNLOADED =
  /\b(?:Syntax|Indentation)Error(?=: (?!.*\bJSON\b))|\bFailed Suites\b|^(?:not ok \d+ -|✖) \S+\.[cm]?[jt]sx?(?= \(|$)/;
const TEST_FAILED =
  /^FAILED \S+::|^(?:ERROR|FAIL): test|^Tests:? \d+ failed|^[1-9]\d* failing|^(?:not ok \d+ -|✖) (?!failing tests:|\S+\.[cm]?[jt]sx?(?: \(|$))/;
/** A line that names a test. It is skipped, since the name may contain any of the phrases above. */
const NAMES_TEST = /^(?:[✓✔] |ok \d+ |# Subtest: |PASSED )/;
const ERROR = /(?:[Ee]rror|Exception)\b[^:]{0,40}:/;
/** Anchored, since a compiler or a crash may quote source code that holds the same words. */
const ASSERTED =
  /^(?:# |E |Exception in thread "[^"]+" |(?:PHP )?(?:Fatal error: )?Uncaught )?(?:\w+[.:\\]+)*Assertion(?:Failed)?Error(?:$|:| \[)|^(?:\S+: )*(?:\S.*: )?Assertion [`'‘].* failed|^[Aa]ssertion (?:`.*` )?failed|^E assert\b|: XCTAssert\w* failed|^\S+:\d+: Failure$|^--- FAIL:|^not ok\b(?! \d+ - \S+\.[cm]?[jt]sx?$)/;
const BUILD_ERROR = /^\S+\.\w+(?:\(\d+,\d+\)|:\d+(?::\d+)?): (?:fatal )?error\b.{0,120}/;

const unescaped = (text: string): string => collapseWhitespace(text.replaceAll('\\', ''));

/**
 * Whether the line only quotes the script. A crashing interpreter quotes the line at fault, which may be the one that
 * would print the symptom.
 */
function isQuotedSource(line: string, symptom: string, script: string): boolean {
  return /["'`]/.test(line.slice(0, line.indexOf(symptom))) && unescaped(script).includes(unescaped(line));
}

/** Scans a command's output. If `script` is given, its own source in the output does not count as the symptom. */
export async function readRunSigns(source: LogSource, symptom: string | null, script = ''): Promise<RunSigns> {
  const wanted = symptom && collapseWhitespace(symptom);
  const signs: RunSigns = {
    showsSymptom: false,
    isError: false,
    nothingRan: undefined,
    broken: undefined,
    buildError: undefined,
    asserted: false,
  };
  let [somethingRan, testFailed] = [false, false];
  let unloaded: string | undefined;
  let unittestRan: string | undefined;
  await readLines(source, MAX_LINE_LENGTH, (text) => {
    const line = collapseWhitespace(text);
    if (wanted && line.includes(wanted) && !isQuotedSource(line, wanted, script)) {
      signs.showsSymptom = true;
      signs.isError ||= ERROR.test(line);
    }
    if (NAMES_TEST.test(line)) return;
    signs.nothingRan ??= NOTHING_RAN.exec(line)?.[0];
    signs.broken ??= BROKEN.exec(line)?.[0];
    unloaded ??= UNLOADED.exec(line)?.[0];
    testFailed ||= TEST_FAILED.test(line);
    // unittest counts skipped tests among those that it ran.
    if (unittestRan && line === `OK (skipped=${unittestRan})`) [somethingRan, signs.nothingRan] = [false, line];
    unittestRan = /^Ran (\d+) tests? in /.exec(line)?.[1] ?? unittestRan;
    const testsRun = testsRunIn(line);
    if (testsRun === 0) signs.nothingRan ??= line;
    somethingRan ||= testsRun === undefined ? SOMETHING_RAN.test(line) : testsRun > 0;
    signs.asserted ||= ASSERTED.test(line);
    signs.buildError ??= BUILD_ERROR.exec(line)?.[0];
  });
  const { asserted } = signs;
  return {
    ...signs,
    nothingRan: somethingRan || asserted ? undefined : signs.nothingRan?.replace(/^=+ /, ''),
    buildError: asserted ? undefined : signs.buildError,
    broken: asserted ? undefined : (signs.broken ?? (testFailed ? undefined : unloaded)),
  };
}
