/** Scans text for secrets: this run's own, and anything that secretlint takes for one. */

import { REDACTED, redact, registeredSecretsIn } from './redact.js';

export interface SecretFound {
  /** What it looks like. Never the secret itself. */
  kind: string;
  line: number;
}

export interface ScanOptions {
  /** The file's name, which some rules use. */
  name: string;
  /** Whether text that only looks like a secret counts. A registered secret always does. */
  lookalikes: boolean;
  /** True for a secret that was there before the change, and so is not reported. */
  isKnown(secret: string): Promise<boolean>;
}

interface Match {
  kind: string;
  at: number;
  secret: string;
}

/** secretlint's time is quadratic in its findings, so it gets slices. They overlap by more than a private key's length. */
const SLICE = 256 * 1024;
const OVERLAP = 16 * 1024;

type Linter = (content: string, name: string) => Promise<Match[]>;
let loading: Promise<Linter> | undefined;

async function loadLinter(): Promise<Linter> {
  const [{ lintSource }, { secretLintProfiler }, preset] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/profiler'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  secretLintProfiler.setEnabled(false);
  // The filter-comments rule would let a comment in the scanned text turn the scan off.
  const scanners = preset.rules.filter(({ meta }) => !meta.id.endsWith('filter-comments'));
  const options = { config: { rules: scanners.map((rule) => ({ id: rule.meta.id, rule })) } };
  return async (content, filePath) => {
    // Given an extension, a rule would read the file from the disk.
    const { messages } = await lintSource({ source: { content, filePath, ext: '', contentType: 'text' }, options });
    return messages.map(({ ruleId, range: [at, end], data }) => {
      // Some rules give a range that begins at the variable's name, and so ends before the secret does.
      const named = Object.values(data ?? {}).find((value) => typeof value === 'string' && content.includes(value, at));
      const kind = `what looks like a secret (secretlint's ${ruleId.replace(/.*-rule-/, '')} rule)`;
      return { kind, at, secret: (named as string | undefined) ?? content.slice(at, end) };
    });
  };
}

async function* matchesIn(text: string, { name, lookalikes }: Omit<ScanOptions, 'isKnown'>): AsyncGenerator<Match> {
  for (const secret of registeredSecretsIn(text))
    yield { kind: "one of this run's secrets", at: text.indexOf(secret), secret };
  if (!lookalikes) return;
  loading ??= loadLinter();
  const lint = await loading;
  for (let from = 0; from < text.length; from += SLICE) {
    for (const match of await lint(text.slice(from, from + SLICE + OVERLAP), name)) {
      if (match.at < SLICE) yield { ...match, at: from + match.at };
    }
  }
}

/**
 * Also redacts what only looks like a secret. It is for text that only people read, where a false alarm costs nothing.
 */
export async function redactSuspectedSecrets(text: string): Promise<string> {
  const redacted = redact(text);
  const secrets = new Set<string>();
  for await (const { secret } of matchesIn(redacted, { name: 'text', lookalikes: true }))
    if (secret) secrets.add(secret);
  return [...secrets].reduce((rest, secret) => rest.replaceAll(secret, REDACTED), redacted);
}

/** Decodes a file for scanning. NULs are removed, so that a secret in UTF-16 is found too. */
export const scannableText = (content: Buffer): string => content.toString('utf8').replaceAll('\0', '');

/** The first secret in a text that is not known already. */
export async function findSecret(text: string, options: ScanOptions): Promise<SecretFound | undefined> {
  const known = new Set<string>();
  for await (const { kind, at, secret } of matchesIn(text, options)) {
    if (known.has(secret) || (await options.isKnown(secret))) known.add(secret);
    else return { kind, line: text.slice(0, at).split('\n').length };
  }
  return undefined;
}
