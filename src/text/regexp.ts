/** A pattern that matches exactly this text. `RegExp.escape` needs Node 24. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
