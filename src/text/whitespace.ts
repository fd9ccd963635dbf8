/** The text on one line, with a single space between its words. */
export const collapseWhitespace = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** For comparing code that may have been indented or wrapped differently. */
export const withoutWhitespace = (text: string): string => text.replace(/\s+/g, '');
