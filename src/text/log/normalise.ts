/** Turns a log line into a signature that is the same in every run, by removing times, paths, ids and line numbers. */

import { createHash } from 'node:crypto';
import { cutEnd } from '../cut.js';
import { redact } from '../redact.js';

const MAX_SIGNATURE_LENGTH = 200;

const DURATION = String.raw`(?:\d+ ?(?:m|min) ?)?\d+(?:\.\d+)? ?(?:[nµμum]?s|secs?|seconds?|m|min)`;
const ABSOLUTE_PATH = /(?<![\w.@/\\)-])(?:file:\/\/)?(?:[A-Za-z]:\\|\/)[\w@.+~-]+(?:[/\\][\w@.+~-]+)+/g;
const TEMPORARY = /[/\\](?:tmp|_?temp|T)[/\\][^/\\]+$/i;
const MACHINE_ROOT = /^(?:\/(?:tmp|var|private|home|Users|root|opt|usr|mnt|srv|run|work\w*|github|__w)\/|[A-Za-z]:\\)/;

/** What differs between two runs of the same failing test. Other digits stay: they tell `case 1` from `case 2`. */
const VARYING: [RegExp, string][] = [
  [/^not ok \d+/, 'not ok'],
  [/^\d+\) /, 'failed: '],
  [/^(?:\d+\/\d+ )?Test +#\d+:|^\[gw\d+\]|\[ *\d+%\]|\[\d+\/\d+\]|\(\d+\/\d+\)| # time=\S+/g, ''],
  [
    new RegExp(String.raw`[([] *(?:< ?)?${DURATION}[)\]]|(?:\s|elapsed: )${DURATION}(?=\s*$|\s+<<<)|\(cached\)`, 'g'),
    '',
  ],
  [/^(FAILED|ERROR) (\S+(?:\[.*?\])?) - .*/, '$1 $2'],
  [/(\.[a-z]\w{0,9})(?:(?::\d+)+|\(\d+(?:,\d+)?\)|:\[\d+,\d+\])/gi, '$1'],
  [/^\d+:\d+ |\bline \d+/g, ''],
  [/\b\d{4}-\d\d-\d\d[T ][\d:.,_]+Z?|\b\d\d:\d\d:\d\d(?:[.,]\d+)?/g, '<time>'],
  [/\b0x[0-9a-f]{6,}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{16,}\b/gi, '<id>'],
  [/\b(localhost|127\.0\.0\.1|0\.0\.0\.0|pid|port)[ :=]+\d+/gi, '$1'],
  // Rules and padding stretch with the terminal and with their neighbours.
  [/([_=.━─⎯-])\1{2,}/g, ' '],
];

/** The signature of a line that names a test or a lint error. */
export function nameSignature(line: string): string {
  return shortened(withoutVaryingParts(line));
}

/**
 * The signature of an error message, whose numbers may all vary. Digits that end a name, as in `TS2322` or `page2.js`,
 * stay.
 */
export function messageSignature(line: string): string {
  return shortened(
    withoutVaryingParts(line)
      .replace(/\b0x[0-9a-f]+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|(?<![A-Za-z\d_])\d+(?:\.\d+)*/g, 'N')
      .slice(0, MAX_SIGNATURE_LENGTH),
  );
}

function withoutVaryingParts(line: string): string {
  const withoutFolders = redact(line).replace(ABSOLUTE_PATH, withoutFolder);
  return VARYING.reduce((text, [varying, replacement]) => text.replace(varying, replacement), withoutFolders)
    .replace(/\s+/g, ' ')
    .trim();
}

/** Reduces a path to its file name, since the two runs are in different checkouts. A route like /api/users stays. */
function withoutFolder(path: string): string {
  const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  if (TEMPORARY.test(path)) return '<path>';
  if (/\w\.[a-z]{1,5}\.?$/.test(name)) return `<path>/${name}`;
  return MACHINE_ROOT.test(path) ? '<path>' : path;
}

function shortened(signature: string): string {
  if (signature.length <= MAX_SIGNATURE_LENGTH) return signature.toWellFormed();
  const hash = createHash('sha256').update(signature).digest('hex').slice(0, 12);
  return `${cutEnd(signature, MAX_SIGNATURE_LENGTH - hash.length - 1)} ${hash}`;
}
