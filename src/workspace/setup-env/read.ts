import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import { readAssignments } from '../../text/assignments.js';
import { registerSecret } from '../../text/redact.js';

/** Variables that only the configured setup gets, such as the token of a private package index. */
export interface SetupEnv {
  variables: Record<string, string>;
  /** The parts of the values that must not appear anywhere else. */
  secrets: string[];
  /**
   * Dummy values for all other commands, since Yarn and pnpm refuse to run when their settings use a variable that is
   * not set.
   */
  placeholders: Record<string, string>;
}

const MAX_BYTES = 48 * 1024;
const CREDENTIAL_NAME = /(TOKEN|PASS|PASSWORD|PASSWD|SECRET|KEY|AUTH|AUTH_IDENT|CREDENTIAL|(^|_)PAT)S?$/i;
const NON_SECRET_NAME = /(USER|USERNAME|LOGIN|EMAIL|HOST|SCOPE|REGION|OWNER|PRIVATE|NOSUMDB|NOPROXY|NO_PROXY)$/i;
/** A value that is clearly not secret, such as `production` or a path. */
const PLAIN_SETTING = /^(?:[a-z._-]{0,19}|[\d.]{0,12}|[.~]?\/[\w./-]*)$/i;
const LOOKS_RANDOM = /^(?=.*[\dA-Z])[\w.~%-]{16,}$/;
const URL_PATTERN = /\b[a-z+]+:\/\/[^\s,|]+/gi;

/** Parses `NAME=value` lines, and registers their secrets for redaction. `source` names the input in error messages. */
export function readSetupEnv(text: string | undefined, source: string): SetupEnv | undefined {
  const remedy = 'Write one `NAME=value` on each line.';
  if (Buffer.byteLength(text ?? '') > MAX_BYTES) throw new Stop('usage', `${source} is larger than 48 KiB.`, remedy);
  const entries = readAssignments(text ?? '').map(({ line, name, value }): [string, string] => {
    if (!name) throw new Stop('usage', `Line ${line} of ${source} sets no variable.`, remedy);
    return [name, value];
  });
  if (entries.length === 0) return undefined;

  const secrets = [...new Set(entries.flatMap(([name, value]) => secretsIn(name, value)))].filter(Boolean);
  for (const secret of secrets) registerSecret(secret);
  const tokens = entries.filter(([name, value]) => CREDENTIAL_NAME.test(name) && !/:\/\/|^\{/.test(value));
  return {
    variables: Object.fromEntries(entries),
    secrets,
    placeholders: Object.fromEntries(tokens.map(([name]) => [name, 'withheld'])),
  };
}

/**
 * The secret parts of a value. A host, a user name or a plain word also occurs in the repository's files, and must not
 * be redacted there.
 */
function secretsIn(name: string, value: string): string[] {
  if (!CREDENTIAL_NAME.test(name) && (NON_SECRET_NAME.test(name) || PLAIN_SETTING.test(value))) return [];
  const json = value.startsWith('{') ? parseJson(value) : undefined;
  if (json) return [value, ...leavesOf(json).flatMap(([key, leaf]) => secretsIn(key, leaf))];
  const urls = value.match(URL_PATTERN);
  if (urls) return urls.flatMap(secretsInUrl);
  return [value, value.replace(/^(?:Bearer |Basic |[^:]*:)/i, '')];
}

function leavesOf(json: object): [string, string][] {
  return Object.entries(json).flatMap(([key, value]): [string, string][] => {
    if (typeof value === 'string') return [[key, value]];
    return value && typeof value === 'object' ? leavesOf(value) : [];
  });
}

/** The URL's password (or its login if it has none), and anything outside the host that looks like a token. */
function secretsInUrl(url: string): string[] {
  const [, login = '', afterHost = ''] = /:\/\/(?:(.*)@)?[^/?]*(.*)/.exec(url) ?? [];
  const password = login.slice(login.indexOf(':') + 1) || login.replace(/:$/, '');
  const tokens = [login.split(':')[0] ?? '', ...afterHost.split(/[/?&=]/)].filter((part) => LOOKS_RANDOM.test(part));
  return [password, tryDecode(password), ...tokens];
}

function tryDecode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
