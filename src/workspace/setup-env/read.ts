import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import { readAssignments } from '../../text/assignments.js';
import { registerSecret } from '../../text/redact.js';

/** Variables that only the configured set-up gets, such as the token of a private package index. */
export interface SetupEnv {
  variables: Record<string, string>;
  /** The parts of the values that must be seen nowhere else. */
  secrets: string[];
  /** For all other commands, since Yarn and pnpm refuse to run when their settings name a variable that is not set. */
  standIns: Record<string, string>;
}

const MAX_BYTES = 48 * 1024;
const NAMES_CREDENTIAL = /(TOKEN|PASS|PASSWORD|PASSWD|SECRET|KEY|AUTH|AUTH_IDENT|CREDENTIAL|(^|_)PAT)S?$/i;
const NAMES_NO_SECRET = /(USER|USERNAME|LOGIN|EMAIL|HOST|SCOPE|REGION|OWNER|PRIVATE|NOSUMDB|NOPROXY|NO_PROXY)$/i;
/** Such as `production`, or a path. */
const PLAIN_SETTING = /^(?:[a-z._-]{0,19}|[\d.]{0,12}|[.~]?\/[\w./-]*)$/i;
const LOOKS_RANDOM = /^(?=.*[\dA-Z])[\w.~%-]{16,}$/;
const ADDRESS = /\b[a-z+]+:\/\/[^\s,|]+/gi;

/** Reads `NAME=value` lines, and has their secrets redacted from now on. `source` is what the user knows them as. */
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
  const tokens = entries.filter(([name, value]) => NAMES_CREDENTIAL.test(name) && !/:\/\/|^\{/.test(value));
  return {
    variables: Object.fromEntries(entries),
    secrets,
    standIns: Object.fromEntries(tokens.map(([name]) => [name, 'withheld'])),
  };
}

/** A host, a user's name or a plain word stands in the repository's files too, where it must be left alone. */
function secretsIn(name: string, value: string): string[] {
  if (!NAMES_CREDENTIAL.test(name) && (NAMES_NO_SECRET.test(name) || PLAIN_SETTING.test(value))) return [];
  const json = value.startsWith('{') ? parseJson(value) : undefined;
  if (json) return [value, ...leavesOf(json).flatMap(([key, leaf]) => secretsIn(key, leaf))];
  const addresses = value.match(ADDRESS);
  if (addresses) return addresses.flatMap(secretsInAddress);
  return [value, value.replace(/^(?:Bearer |Basic |[^:]*:)/i, '')];
}

function leavesOf(json: object): [string, string][] {
  return Object.entries(json).flatMap(([key, value]): [string, string][] => {
    if (typeof value === 'string') return [[key, value]];
    return value && typeof value === 'object' ? leavesOf(value) : [];
  });
}

/** The password, or else the login, and what looks like a token anywhere but in the host. */
function secretsInAddress(address: string): string[] {
  const [, login = '', rest = ''] = /:\/\/(?:(.*)@)?[^/?]*(.*)/.exec(address) ?? [];
  const password = login.slice(login.indexOf(':') + 1) || login.replace(/:$/, '');
  const tokens = [login.split(':')[0] ?? '', ...rest.split(/[/?&=]/)].filter((part) => LOOKS_RANDOM.test(part));
  return [password, decoded(password), ...tokens];
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
