/** Removes accents, so that a word matches with or without them. */
export function removeAccents(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .replaceAll('ı', 'i');
}

/** A regular expression for lower-case text whose accents have been removed. */
export function accentlessPattern(source: string): RegExp {
  return new RegExp(removeAccents(source), 'u');
}

/** The words in lower case and without accents, separated by single spaces. */
export function normaliseWords(text: string): string {
  return removeAccents(text.toLowerCase())
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim();
}
