import { KEY_BODY, replaceKeyLines } from './key-lines.js';

export const REDACTED = '[REDACTED]';

/** Anything shorter would match ordinary words. */
const MIN_SECRET_LENGTH = 8;

const secretForms = new Set<string>();

/** Only shapes that cannot be ordinary code, since source files pass through here on their way to a model. */
const TOKEN_SHAPES: RegExp[] = [
  // Installation tokens also come as ghs_<app id>_<JWT>.
  /ghs_\d{1,20}_[\w-]{8,}(?:\.[\w-]+){0,4}/g,
  /gh[pousr]_[A-Za-z0-9]{30,}/g,
  /github_pat_[A-Za-z0-9]{20,}\w*/g,
  // GitLab's newer tokens end in a version and a checksum, each after a dot.
  /glpat-[\w-]{20,}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}(?![0-9a-z]))?/g,
  /sk-ant-[\w-]{20,}/g,
  /(?<![A-Z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])/g,
  /npm_[A-Za-z0-9]{36,}/g,
];
const AWS_SECRET =
  /(secret_?access_?key["']?[ \t]{0,8}[=:][ \t]{0,8}["']?)(?=[\w/+]{0,39}[\d/+])[a-z\d/+]{40}(?![\w/+])/gi;
const URL_PASSWORD = /(:\/\/[^\s:/?#"'`<>]{0,256}:)([^\s/?#"'`<>]{1,2048})(?=@[\w[])/g;
/** A test database's login guards nothing, and the commands that hold one must still run. */
const LOOPBACK = /^@(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.@-])/;
const TEMPLATE_SLOT = /^(?:\$\w+|%\w|\*+)$|[{}]|^[$%]\(/;

export const PRIVATE_KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
/** What a search, a numbered listing or a diff puts before each line. */
const LINE_PREFIX = String.raw`(?<=\n)(?:(?:[^\n:]{1,200}?[:-])?\d{1,9}[:-]| {0,8}\d{1,9}\t|-(?!-))`;
const KEY_GAP = String.raw`(?:${LINE_PREFIX}|[\s"',>#*]|\\{1,2}[rn]){0,80}`;
const KEY_FIELD = String.raw`(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}`;
/** A header with no key material after it is code that handles keys, and stays. The footer may have been cut off. */
const PRIVATE_KEY = new RegExp(
  `(${PRIVATE_KEY_HEADER.source}(?:${KEY_GAP}${KEY_FIELD}){0,3}${KEY_GAP})` +
    `((?:[A-Za-z0-9+/=]{16,}${KEY_GAP}){1,400}(?:(?:[A-Za-z0-9+/=]{1,15}(?![A-Za-z0-9+/=])${KEY_GAP}){1,2}(?=-{5,6}END))?)`,
  'g',
);

/** Makes `redact` remove this value from now on, also in the encodings that logs and requests use. */
export function registerSecret(value: string | undefined): void {
  for (const form of encodedForms(value ?? '')) secretForms.add(form);
}

/** A secret as it is, and in the usual encodings. Empty if it is too short to be told from a word. */
export function encodedForms(value: string): string[] {
  const secret = value.trim().toWellFormed();
  if (secret.length < MIN_SECRET_LENGTH) return [];
  const json = JSON.stringify(secret).slice(1, -1);
  const forms = [
    secret,
    json,
    json.replaceAll('/', '\\/'),
    encodeURI(secret),
    encodeURIComponent(secret),
    new URLSearchParams({ s: secret }).toString().slice('s='.length),
    ...base64Forms(secret),
    // Logs are read a line at a time, so each distinctive line of a multi-line secret is a secret too.
    ...secret.split(/\s*[\r\n]\s*/).filter((line) => line.length >= 2 * MIN_SECRET_LENGTH && !line.startsWith('-----')),
  ];
  return [...new Set(forms)].filter((form) => form.length >= MIN_SECRET_LENGTH && !REDACTED.includes(form));
}

/**
 * Inside a longer base64 text a secret can start at three alignments. Its first and last characters depend on its
 * neighbours, so they are dropped.
 */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const embedded = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), ...embedded].flatMap((form) => [
    form,
    form.replaceAll('+', '-').replaceAll('/', '_'),
  ]);
}

/** Removes registered secrets and unmistakable tokens. Line numbers stay as they were. */
export function redact(text: string): string {
  let result = text;
  // Removing one token can expose the start of the next. The limit is for a secret that overlaps the placeholder.
  for (let round = 0; round < 8; round++) {
    const next = redactShapes(redactRegistered(result));
    if (next === result) break;
    result = next;
  }
  return result;
}

/** The registered secrets that occur in a text, in the encodings that they have there. */
export function registeredSecretsIn(text: string): string[] {
  return [...secretForms].filter((form) => text.includes(form));
}

/** Redacts every string of a JSON value, keys included, in a copy. */
export function redactDeep<T>(value: T): T {
  if (typeof value === 'string') return redact(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => redactDeep(item)) as T;
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), redactDeep(item)])) as T;
}

/** All matches are found before any is replaced, so secrets that overlap leave nothing of each other behind. */
function redactRegistered(text: string): string {
  const matches: [start: number, end: number][] = [];
  for (const form of secretForms) {
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) matches.push([at, at + form.length]);
  }
  let result = '';
  let done = 0;
  for (const [start, end] of matches.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (start >= done) result += text.slice(done, start) + REDACTED;
    result += lineBreaksOf(text.slice(Math.max(start, done), end));
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

function redactShapes(text: string): string {
  const withoutShapes = TOKEN_SHAPES.reduce((result, shape) => result.replace(shape, REDACTED), text)
    .replace(AWS_SECRET, `$1${REDACTED}`)
    .replace(URL_PASSWORD, (match, user: string, password: string, at: number, whole: string) =>
      TEMPLATE_SLOT.test(password) || LOOPBACK.test(whole.slice(at + match.length, at + match.length + 12))
        ? match
        : user + REDACTED,
    )
    .replace(PRIVATE_KEY, (_match, header: string, key: string) => header + REDACTED + lineBreaksOf(key));
  return replaceKeyLines(withoutShapes, REDACTED).replace(KEY_BODY, REDACTED);
}

function lineBreaksOf(text: string): string {
  return text.replace(/[^\n]+/g, '');
}
