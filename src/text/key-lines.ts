// Redacts lines of a private key that are printed without its header, as by `tail`, `grep` or one hunk of a diff.

/** What a search, a numbered listing, a CI log or a diff puts before a line. */
const PREFIX = String.raw`(?:[^\s:]{1,200}:(?:\d{1,9}:|(?![ \t]))|\S{0,200}?-\d{1,9}-|\d{1,9}-| {0,8}\d{1,9}\t|\d{4}-[\d:.T-]{14,30}Z |[-+>])?[ \t]{0,40}`;
const BASE64 = '[A-Za-z0-9+/]';
/** PEM wraps at 64 characters and OpenSSH at 70. */
const FULL_LINE = new RegExp(String.raw`^(${PREFIX})(${BASE64}{64}(?:${BASE64}{6})?)(\r?)$`);
const LAST_LINE = new RegExp(String.raw`^(${PREFIX})(${BASE64}{2,70}={0,2})(\r?)$`);
const MAY_HAVE_KEY_LINE = new RegExp(
  String.raw`(?<!${BASE64})${BASE64}{64,71}\r?$|-----END [A-Z0-9 ]{0,20}PRIVATE KEY`,
  'm',
);
const BORDER = /-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----/;

/** Matches a key on one line, by how encoded RSA, elliptic-curve, Ed25519 and OpenSSH private keys begin. */
export const KEY_BODY = new RegExp(
  `(?<!${BASE64})(?:MII${BASE64}{3}IBA(?:DANBgkq|AK)|MHcCAQEEI|MIG${BASE64}A(?:gEAM|gEBB)|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE)${BASE64}{40,}={0,2}`,
  'g',
);

/** Random bytes give plenty of each kind of character. A hex digest or a long name does not. */
function looksRandom(text: string): boolean {
  const count = (kind: RegExp): number => text.match(kind)?.length ?? 0;
  return (
    count(/[A-Z]/g) >= 8 && count(/[a-z]/g) >= 8 && count(/[\d+/]/g) >= 1 && count(/\//g) <= 8 && /[G-Zg-z]/.test(text)
  );
}

/**
 * Replaces the key material in each line. Certificates and other public blocks stay, if their header is in the text.
 */
export function replaceKeyLines(text: string, placeholder: string): string {
  if (!MAY_HAVE_KEY_LINE.test(text)) return text;
  const lines = text.split('\n');
  let isPublic = false;
  let followsKeyLine = false;
  return lines
    .map((line, at) => {
      const [, edge, label = ''] = BORDER.exec(line) ?? [];
      if (edge) isPublic = edge === 'BEGIN' && !label.includes('PRIVATE');
      if (isPublic || line.length > 400) return line;
      const full = FULL_LINE.exec(line);
      const isFull = full !== null && looksRandom(full[2] ?? '');
      const endsKey = /-----END [A-Z0-9 ]{0,20}PRIVATE KEY/.test(lines[at + 1] ?? '');
      const last = endsKey || (followsKeyLine && /=\r?$/.test(line)) ? LAST_LINE.exec(line) : null;
      followsKeyLine = isFull;
      const found = isFull ? full : last;
      return found ? `${found[1]}${placeholder}${found[3]}` : line;
    })
    .join('\n');
}
