import { shellQuoted } from '../../text/shell-command.js';

/** Matches an unconditional `exit` at the end of a script, as in `…; exit $status`. */
const LAST_EXIT = /(?<=[;\n])[ \t]*exit(?:[ \t]+(?:\d+|"?\$(?:\w+|\?)"?))?[;\s]*$/;

/**
 * Wraps a Bash script so that it creates the file `failed` if any command fails, and `ended` if it reaches its last
 * line. The exit code shows neither: `node r.js; rm r.js` exits 0 when node crashes.
 */
export function traceScript(script: string, marks: { failed: string; ended: string }): string {
  const touch = (file: string): string => `: >${shellQuoted(file)}`;
  // The DEBUG trap runs before each command, so it also sees failures in conditions and pipes, which ERR skips.
  const onCommand = `case "\${PIPESTATUS[*]}" in *[1-9]*) ${touch(marks.failed)};; esac`;
  const traps = `set -ET; trap ${shellQuoted(onCommand)} DEBUG; trap ${shellQuoted(touch(marks.failed))} ERR`;
  const exit = LAST_EXIT.exec(script)?.[0].trim();
  const body = script.replace(LAST_EXIT, '');
  const last = !exit || /^exit[;\s]*$|\$\?/.test(exit) ? 'exit $repro_status' : exit;
  return `${traps}\n${body}\n\nrepro_status=$?; ${touch(marks.ended)}; ${last}`;
}
