// Splits a job's scripts into commands that each stand alone, with their own folder and variables.

import { posix } from 'node:path';
import { parse, type Statement, type SyntaxNode } from 'unbash';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { parseShellCalls } from '../../../text/shell-command.js';
import { CHECKOUT, isKnown, type ScriptStep, UNKNOWN, type Variables } from '../ci/job.js';
import { type Call, expandCalls } from './called-scripts.js';
import type { Language } from './programs.js';
import { isCheck, isStatic, languageOf, type Purpose, purposeOf } from './purpose.js';
import { assignedIn, branchTaken, readAssignment, substitute, withoutMarkers } from './variables.js';

export interface Command {
  text: string;
  /** From the root of the repository. */
  cwd: string;
  env: Variables;
  /** The `source` commands and computed variables before it in its script. */
  sourced: string[];
  purpose: Purpose;
  language: Language | undefined;
  calls: Call[];
  step: ScriptStep;
  /** Only a name or its place in the job says what it is for. */
  isGuess?: boolean;
  /** Why it cannot be used, in words that follow the command. */
  obstacle: string | undefined;
}

/** Leaves room for a folder and variables within the configuration's limit. */
const MAX_LENGTH = 700;
/** Secrets for reports and caches, which a command does without. */
const OPTIONAL_SECRET =
  /COV|TURBO|^NX_|SONAR|DEVELOCITY|GRADLE_|CACHE|^(GH|GITHUB)_|DATADOG|^DD_|SENTRY|CODSPEED|BUILDPULSE/i;
const NEEDS_A_RUN = /\$\{?(GITHUB|RUNNER)_/;
const FOR_OTHER_PLATFORM =
  /(--target[= ]["']?(?!x86_64-unknown-linux-gnu)\w+-(unknown|linux|apple|pc|none|wasi)|\bGO(OS|ARCH)=(?!linux|amd64))/;
/** As in `echo DEBUG=1 > .env` and `cat > ".env" <<END`. */
const WRITES_FILE = /^(echo|printf|cat|jq|sed) .*>>? *(["']?)(?!\.\.)[\w.][\w./-]*\2( *<<.*)?$/s;
const FUZZES_OR_MEASURES = / (-fuzz|-bench|--benches)\b/;
/** These download their own program, or a list of advisories, from hosts that a check cannot reach. */
const NEEDS_THE_INTERNET =
  /^(editorconfig-checker|dprint|govulncheck|cargo[ -](deny|audit)|(bundler?|composer)[ -]audit|symfony security:check|pip-audit|safety|lychee|markdown-link-check)( |$)/;

export const isNeededSecret = (name: string): boolean => !OPTIONAL_SECRET.test(name);

function folderAt(cwd: string, path: string): string {
  const joined = path.startsWith(CHECKOUT)
    ? `.${path.slice(CHECKOUT.length)}`
    : /^[/~]/.test(path)
      ? path
      : `${cwd}/${path}`;
  return posix.normalize(joined).replace(/(?<=.)\/$/, '');
}

/** `a && b` is two commands, since CI stops at the first failure anyway. */
function partsOf({ command, background }: Statement): readonly SyntaxNode[] {
  if (command.type !== 'AndOr' || background || command.operators.includes('||')) return [command];
  const [first] = command.commands;
  const isCondition = first?.type !== 'Command' || ['[', 'test'].includes(first.name?.text ?? '');
  return isCondition ? [command] : command.commands;
}

/**
 * Puts a command on one line, without what ties it to one run: its shard, its cores, its benchmarks, its uploads, the
 * files that it changed, or a flag with a value such as the commit's id.
 */
function standalone(text: string, cwd: string): string {
  const root = cwd === '.' ? '$PWD' : `$PWD/${posix.relative(`/${cwd}`, '/')}`;
  return text
    .replace(/ *\\\n\s*/g, ' ')
    .replace(/ --(shard|installpkg)[= ]("?\$\([^)]*\)"?|`[^`]*`|\S+)| *\| *reviewdog\b(.*[^"']$|[^"']*)/, '')
    .replace(/ *\| *cs2pr\b( [\w=.-]+)*/g, '')
    .replace(/ -bench[= ]\S+| -benchmem/g, (flag) => (/ -run\b/.test(text) ? flag : ''))
    .replace(/^(~|\$HOME|\$\(go env GOPATH\))(\/[\w.-]+)*\/bin\//, '')
    .replace(/(~|\$HOME)\/\.?venv\b/g, posix.relative(`/${cwd}`, '/.venv'))
    .replace(/^sudo (?=(cp|mv|mkdir|touch)( [\w.-][\w./-]*)+$)/, '')
    .replace(/ (--scan|\S*:sonar|sonar(qube)?|coveralls:report|publishToMavenLocal)(?= |$)/g, (goal) =>
      /mvn|gradle/.test(text) ? '' : goal,
    )
    .replace(/\bnx affected( .*)/, (_all, rest: string) => `nx run-many${rest.replace(/ --(base|head)[= ]\S+/g, '')}`)
    .replace(/(?<= (-j|--(jobs|parallel|(max-)?workers|maxWorkers))[= ]?)\$RUNNER_UNKNOWN(?= |$)/g, '$$(nproc)')
    .replace(/ (--[\w-]+[= ])?"[^"$]* \$RUNNER_UNKNOWN"/g, '')
    .replace(/ "?(--[\w-]+|-[DP][\w.:-]+|[-/]p:\w+)=\S*\$RUNNER_UNKNOWN\S*/g, '')
    .replace(/\bmix coveralls\.(github|post)\b/, 'mix coveralls')
    .replace(/\$\{?VCPKG_INSTALLATION_ROOT\}?/g, '/usr/local/share/vcpkg')
    .replace(/\$\{?RUNNER_TEMP\}?/g, '/tmp')
    .replace(/\$\{?GITHUB_WORKSPACE\}?/g, () => root)
    .replace(/'[^']*'|"[^"]*"| {2,}/g, (part) => (part.startsWith(' ') ? ' ' : part))
    .trim();
}

export function obstacleTo({ text, cwd, env, purpose, calls, step }: Omit<Command, 'obstacle'>): string | undefined {
  const { mayFail, secrets } = step;
  if (purpose === 'rewrite' || /^(pnpm|bun) (i|install) .*(-D|--save-dev)\b/.test(text)) return 'rewrites files';
  if (purpose === 'docker' || /test-?containers/i.test(text)) return 'needs Docker';
  if (purpose === 'self-install') return 'installs the project on the machine';
  if (isCheck({ purpose }) && calls.some(({ line, isOptional }) => !isOptional && line.startsWith('sudo ')))
    return 'needs root';
  if (purpose === 'download') return 'downloads a tool';
  const secret = secrets?.find(isNeededSecret);
  if (secret && purpose !== 'install' && purpose !== 'tool') return `is given the secret ${secret}`;
  if (NEEDS_A_RUN.test(text) || !isKnown(text + cwd)) return 'needs a value that only CI has';
  if (FOR_OTHER_PLATFORM.test(text) && purpose !== 'tool') return 'is for another platform';
  if (purpose === 'test' && FUZZES_OR_MEASURES.test(text)) return 'is a fuzz test or a benchmark';
  const values = ['install', 'build', 'test', 'tool', 'containers'].includes(purpose) ? [] : Object.values(env);
  const called = isStatic({ purpose }) ? calls.flatMap(({ line, isOptional }) => (isOptional ? [] : line)) : [];
  if (values.some((value) => value.startsWith('../')) && cwd === '.') return 'writes outside the checkout';
  if ([text, ...values, ...called].some((each) => /\borigin\/\w/.test(each))) return 'compares with another branch';
  if (
    !['test', 'build', 'install', 'tool'].includes(purpose) &&
    calls.some(({ line }) => NEEDS_THE_INTERNET.test(line))
  )
    return 'downloads from a host that checks cannot reach';
  if (/^(\.\.|[/~])|\$/.test(cwd)) return 'runs outside the checkout';
  if (
    (purpose === 'files' && / (~\/|\/(?!tmp\b|dev\/)\w)/.test(text)) ||
    (purpose === 'other' && / "?\/(usr\/share|opt|var|mnt)\//.test(text))
  )
    return "uses a folder of CI's machine";
  if (/\.(ps1|bat|cmd|exe)\b|\$env:/.test(text)) return 'needs PowerShell or Windows';
  if (text.length > MAX_LENGTH || text.includes('<<')) return 'is a long script';
  const isOptional = mayFail || /\|\| *(true|:|echo\b.*|exit 0)$/.test(text);
  return isOptional && !['install', 'build', 'files', 'other', 'side', 'tool'].includes(purpose)
    ? 'is allowed to fail'
    : undefined;
}

export function commandsOf(files: ProjectFiles, step: ScriptStep): Command[] {
  const source = withoutMarkers(step.run);
  const script = parse(source);
  if (/^(print|show|dump|display|debug)\b|\b(info|information)$/i.test(step.name ?? '')) return [];
  if (script.errors?.length) {
    const unread = { text: source, cwd: '.', env: {}, sourced: [], language: undefined, calls: [], step };
    return [{ ...unread, purpose: 'other', obstacle: 'is not a bash script' }];
  }
  const env = { ...step.env };
  const locals: Variables = {};
  const folders = [folderAt('.', substitute(step.cwd ?? '.', env))];
  let hasFunctions = script.commands.some(({ command }) => command.type === 'Function');
  const commands: Command[] = [];
  const sourced: string[] = [];
  /** Assignments such as `FILES=$(git ls-files)`, which a command that needs them repeats. */
  const computed = new Map<string, string>();
  function textOf({ pos, end }: { pos: number; end: number }): string {
    const text = source.slice(pos, end);
    // A loop may change a variable, such as its counter.
    const changed = /^(for|while|until)\b/.test(text) ? assignedIn(text) : [];
    const values = Object.entries({ ...env, ...locals }).filter(([name]) => !changed.includes(name));
    return substitute(text, Object.fromEntries(values));
  }

  function add(written: string, cwd: string, isBackground: boolean): void {
    // tox and nox take their task from a variable if the command names none.
    const [, runner] = /\b([tn]ox)( run| -[vq]+| --[a-z]\S+)*$/.exec(written) ?? [];
    const task = runner && /^[\w.,-]+$/.exec((runner === 'tox' ? env.TOXENV : env.NOXSESSION) ?? '')?.[0];
    const text = standalone(task ? `${written} -e ${task}` : written, cwd);
    const calls = expandCalls(files.within(cwd), text);
    const known = purposeOf(calls);
    const found = known === 'ignore' && WRITES_FILE.test(text) ? 'files' : known;
    // A formatter that CI follows with `git diff` rewrites files, and by itself never fails. CI may also
    // remove the sources, to be sure that it tests the installed package.
    const rewrites =
      (found === 'format' && /\bgit diff .*--(exit-code|quiet)/.test(source)) ||
      (text.startsWith('rm ') && text.split(' ').some((word) => /^(src|lib|tests?)\/?$/.test(word)));
    const purpose = isBackground && found !== 'ignore' ? 'server' : rewrites ? 'rewrite' : found;
    const own = Object.entries({ ...env, ...locals }).filter(([name]) => name in env || text.includes(name));
    const usesComputed = [...computed.keys()].some(
      (name) => text.includes(name) || computed.get(name)?.startsWith('export'),
    );
    const values = own.map(([name, value]) => [
      name,
      value.replace(/\$(GITHUB_WORKSPACE|RUNNER_TEMP)/, (folder) => standalone(folder, cwd)),
    ]);
    const command = {
      // A failure is explained from what the tests print.
      text: purpose === 'test' ? text.replace(/ > *[\w./-]+$/, '') : text,
      cwd,
      env: Object.fromEntries(values),
      sourced: [...sourced, ...(usesComputed ? computed.values() : [])],
      purpose,
      language: languageOf(calls),
      calls,
      step,
    };
    const obstacle = hasFunctions ? 'is part of a long script' : obstacleTo(command);
    const usesDownload =
      (['other', 'build', 'files'].includes(purpose) ||
        /^sudo (install|mv|cp) /.test(text) ||
        (text.startsWith('./') && !files.within(cwd).has(text.replace(/ .*/, '')))) &&
      commands.some((earlier) => earlier.purpose === 'download');
    commands.push({ ...command, obstacle: usesDownload ? 'follows a download' : obstacle });
  }

  function visit(statement: Statement): void {
    for (const node of partsOf(statement)) {
      const cwd = folders.at(-1) ?? '.';
      const written = textOf(node);
      const branch = branchTaken(node, textOf);
      const [program, argument = ''] = node.type === 'Command' ? (parseShellCalls(written)?.[0]?.words ?? []) : [];
      if (branch) {
        hasFunctions ||= branch.some(({ command }) => command.type === 'Function');
        branch.forEach(visit);
      } else if (node.type === 'Command' && (!program || program === 'export')) {
        const [name, value] = readAssignment(written);
        const assignment = standalone(written, cwd);
        if (!name || name === 'PATH') continue;
        if (isKnown(value) || NEEDS_A_RUN.test(assignment)) (program ? env : locals)[name] = value;
        else {
          for (const values of [env, locals]) delete values[name];
          computed.set(name, assignment);
        }
      } else if (program === 'cd' || program === 'pushd') {
        folders.push(argument === '-' ? (folders.at(-2) ?? '.') : folderAt(cwd, argument));
      } else if (program === 'source' || program === '.') {
        sourced.push(written);
      } else if (program === 'popd') {
        folders.pop();
      } else {
        add(written, cwd, statement.background ?? false);
        // What a condition or a loop assigns does not reach the next command, which runs in a shell of its own.
        if (node.type === 'Command') continue;
        for (const name of assignedIn(written)) locals[name] = UNKNOWN;
      }
    }
  }
  script.commands.forEach(visit);
  return commands;
}
