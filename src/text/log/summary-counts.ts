/** Reads the closing counts of a test runner that is not known by name, such as `3 specs, 0 failures, 3 pending specs`. */

const KINDS = {
  skipped: /(\d+) (?:tests? )?(?:skip(?:ped|s)?|pending|ignored)\b|\b(?:skipped|ignored|pending)[:=] ?(\d+)/i,
  failed: /(\d+) (?:tests? )?fail(?:ed|ures?|ing)?\b|\bfail(?:ed|ures)[:=] ?(\d+)/i,
  passed: /(\d+) (?:tests? )?(?:pass(?:ed|ing)?|succeeded)\b|\b(?:passed|succeeded)[:=] ?(\d+)/i,
  total: /(\d+) (?:tests?|specs?|examples?|total)(?=,|$| completed)|\b(?:tests(?: run)?|total)[:=] ?(\d+)/i,
};
/** Bun and GoogleTest give each count a line of its own. */
const PASSED_ALONE = /^(\d+) pass$|^\[ PASSED \] (\d+) tests?\.$/;
const MAX_SUMMARY_LENGTH = 200;

function countIn(line: string, form: RegExp): number | undefined {
  const match = form.exec(line);
  return match ? Number(match[1] ?? match[2]) : undefined;
}

/** How many tests passed or failed, if the line is such a summary. */
export function testsRunIn(line: string): number | undefined {
  if (line.length > MAX_SUMMARY_LENGTH) return undefined;
  const [skipped, failed, passed, total] = Object.values(KINDS).map((form) => countIn(line, form));
  if (passed !== undefined && (failed ?? skipped) !== undefined) return passed + (failed ?? 0);
  if (total !== undefined && (failed ?? skipped) !== undefined) return Math.max(failed ?? 0, total - (skipped ?? 0));
  return countIn(line, PASSED_ALONE);
}
