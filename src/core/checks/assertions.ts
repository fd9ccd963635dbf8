import parseDiff from 'parse-diff';
import { isTestFile } from './test-files.js';

/** Lines of a test file that assert nothing: blanks, comments, imports and closing brackets. */
const NOT_AN_ASSERTION = /^(?:$|\/\/|#|\/?\*|import\b|from\b|use\b|using\b|.*\brequire\(|[\])};,]+$)/;
// Rust keeps its unit tests beside the code.
const INLINE_ASSERTION = /^assert(?:_\w+)?!/;

/** Lines of existing tests that a diff removes or rewrites, as `file:line`. Moving or re-indenting one is no change. */
export function changedAssertions(diff: string): string[] {
  const squeeze = (line: string): string => line.slice(1).replace(/[\s,;]+/g, '');
  return parseDiff(diff).flatMap(({ from = '', to = '', chunks }) => {
    // A test that is renamed to something else no longer runs.
    if (isTestFile(from) && to !== '/dev/null' && !isTestFile(to)) return [`${from}:1`];
    const changes = chunks.flatMap((chunk) => chunk.changes);
    const added = new Set(changes.filter(({ type }) => type === 'add').map(({ content }) => squeeze(content)));
    return changes.flatMap((change) => {
      if (change.type !== 'del' || change.content.startsWith('\\') || added.has(squeeze(change.content))) return [];
      const line = change.content.slice(1).trim();
      const isAssertion = isTestFile(from)
        ? !NOT_AN_ASSERTION.test(line)
        : from.endsWith('.rs') && INLINE_ASSERTION.test(line);
      return isAssertion ? [`${from}:${change.ln}`] : [];
    });
  });
}
