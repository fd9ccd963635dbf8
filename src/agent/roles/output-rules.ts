/** For every role whose output people read. Outside a code span, Markdown drops the backslash of `\.` and the like. */
export const AS_MARKDOWN =
  'Your prose is shown as Markdown, so put code, patterns and paths in backticks, or characters may be lost.';

/**
 * Follows the author's own sentences, since a template's headings and a pasted log are often in English when the report
 * is not.
 */
export const IN_ISSUE_LANGUAGE = `Write what people will read in the language of the issue author's own sentences, whatever the language of its
headings and logs; with no issue, in English. Code, commands, quotations and the fixed values of fields stay as they are.`;
