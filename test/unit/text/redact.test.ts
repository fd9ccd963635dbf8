import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redact, redactDeep, registerSecret } from '../../../src/text/redact.js';
import { SEEDED } from './hostile-text.js';

const secret = ['dummy', 'p"ss w/rd', '?>~0123456789'].join('+');
registerSecret(secret);

const tokens = [
  `ghp_${'a1'.repeat(18)}`,
  `ghs_12345_${['eyJhbGci', 'eyJp-c3M_i', 'c2ln'].map((part) => part.repeat(9)).join('.')}`,
  `github_pat_${'A1'.repeat(11)}_${'b2'.repeat(29)}`,
  `sk-ant-${'api03-'}${'x_Y-'.repeat(20)}`,
  `AKIA${'A2'.repeat(8)}`,
  `npm_${'z9'.repeat(18)}`,
];

describe('a registered secret', () => {
  it.each([secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1), btoa(secret)])(
    'is removed as %s',
    (form) => expect(redact(`a ${form} b`)).toBe('a [REDACTED] b'),
  );

  it.each(['', 'a', 'ab'])('is removed from inside base64 after %j', (prefix) => {
    expect(redact(btoa(`${prefix}${secret}tail`))).toMatch(/^.{0,3}\[REDACTED\].{0,10}$/);
  });

  it('leaves nothing of another that overlaps it', () => {
    registerSecret('first-overlap');
    registerSecret('overlap-second');
    expect(redact('first-overlap-second')).toBe('[REDACTED]');
  });

  it('is ignored when blank or short', () => {
    for (const value of [undefined, '', '          ', 'true', 'REDACTED']) registerSecret(value);
    expect(redact('true          [REDACTED]')).toBe('true          [REDACTED]');
  });
});

it.each(tokens)('removes token shape %#', (token) => expect(redact(`key=${token}.`)).toBe('key=[REDACTED].'));

it('removes the password of an address', () => {
  expect(redact(`https://me:${'p@ss'}word@e.test/a@b`)).toBe('https://me:[REDACTED]@e.test/a@b');
});

it("leaves a local test database's address, which a configured check may hold", () => {
  const check = 'DATABASE_URL=postgres://test:test@localhost:5432/test npm test';
  expect(redact(check)).toBe(check);
  expect(redact(check.replace('localhost', 'localhost.test'))).toContain('test:[REDACTED]@');
});

it('removes a private key, whole, cut off or in JSON, and keeps line numbers', () => {
  const key = generateKeyPairSync('ec', { namedCurve: 'P-256' })
    .privateKey.export({ type: 'pkcs8', format: 'pem' })
    .toString();
  for (const text of [key, key.slice(0, 120), JSON.stringify(key)]) {
    expect(redact(text)).not.toMatch(/[A-Za-z0-9+/]{12}/);
    expect(redact(text).split('\n')).toHaveLength(text.split('\n').length);
  }
});

it.each([
  ['a search', (line, number) => `certs/my key-2.pem:${number}:${line}`],
  ["a search's context", (line, number) => `certs/key.pem${number === 1 ? ':1:' : `-${number}-`}${line}`],
  ['a search of one file', (line, number) => `${number}:${line}`],
  ['a numbered listing', (line, number) => `${`${number}`.padStart(6)}\t${line}`],
  ['a diff that removes it', (line) => `-${line}`],
  ['a diff that adds it', (line) => `+${line}`],
])('removes a private key from %s', (_, prefixed) => {
  const lines = generateKeyPairSync('rsa', { modulusLength: 1024 })
    .privateKey.export({ type: 'pkcs8', format: 'pem' })
    .toString()
    .trimEnd()
    .split('\n');
  const shown = redact([...lines, 'next()'].map((line, at) => prefixed(line, at + 1)).join('\n'));
  expect(shown).not.toMatch(/[A-Za-z0-9+/]{12}/);
  expect(shown.split('\n').slice(lines.length)).toEqual([prefixed('next()', lines.length + 1)]);
});

it('leaves source code alone', () => {
  const code = [
    'const password = readPassword(); const prefix = "ghp_"; npm_config_registry_url_for_the_private_scope',
    `if (pem.startsWith('-----BEGIN ${'PRIVATE'} KEY-----')) return parsePrivateKeyFromPem(pem);`,
    `fetch(\`https://x-access-token:\${token}@e.test\`); "ssh://git@e.test:22/a"; "http://e.test:80/@me"`,
  ].join('\n');
  expect(redact(code)).toBe(code);
});

it('is idempotent', () => {
  const fragment = fc.constantFrom(secret, ...tokens, 'https://u:', '@h', 'A', ' ', '\n', '[REDACTED]');
  const property = fc.property(fc.array(fragment), (fragments) => {
    const once = redact(fragments.join(''));
    expect(redact(once)).toBe(once);
    expect(once).not.toContain(secret);
  });
  fc.assert(property, SEEDED);
});

it('redacts every string of a JSON value, in a copy', () => {
  const value = { a: [secret, 1, null, { [secret]: true }] };
  expect(redactDeep(value)).toEqual({ a: ['[REDACTED]', 1, null, { '[REDACTED]': true }] });
  expect(value.a[0]).toBe(secret);
});

const PEM = { type: 'pkcs8', format: 'pem' } as const;
const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 });
const bodyOf = (pem: string | Buffer) => `${pem}`.trim().split('\n').slice(1, -1);

it.each<[string, (line: string) => string]>([
  ['tail', (line) => line],
  ['a search', (line) => `certs/key.pem:7:${line}`],
  ["a search's context", (line) => `certs/key.pem-7-${line}`],
  ['a numbered listing', (line) => `     7\t${line}\r`],
  ['a diff', (line) => `+${line}`],
  ['a CI log', (line) => `2026-01-02T03:04:05.1234567Z     ${line}`],
])('removes the lines of a private key that %s prints without the header', (_, prefixed) => {
  const lines = bodyOf(rsa.privateKey.export(PEM)).slice(2);
  const redacted = redact([...lines, `-----END ${'PRIVATE'} KEY-----`].map(prefixed).join('\n'));
  for (const line of lines) expect(redacted).not.toContain(line);
  expect(redacted.split('\n')).toHaveLength(lines.length + 1);
  expect(redact(prefixed(lines[1]))).toContain('[REDACTED]');
});

it('removes a private key that is on one line without its header', () => {
  const ec = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;
  const keys = [rsa.privateKey, ec, generateKeyPairSync('ed25519').privateKey].map((key) => key.export(PEM));
  keys.push(rsa.privateKey.export({ ...PEM, type: 'pkcs1' }), ec.export({ ...PEM, type: 'sec1' }));
  for (const key of keys) expect(redact(`KEY="${bodyOf(key).join('')}"`)).toBe('KEY="[REDACTED]"');
});

it('leaves public keys, digests and quoted values', () => {
  const publicKey = `${rsa.publicKey.export({ type: 'spki', format: 'pem' })}`;
  const random = bodyOf(publicKey)[1];
  const texts = [publicKey, bodyOf(publicKey).join(''), 'c0ffee12'.repeat(8), `sha384-${random}`, `hash: ${random}`];
  for (const text of [...texts, `  '${random}',`]) expect(redact(text)).toBe(text);
});
