import type { CheckResult } from '../core/checks/checks.js';
import { cutEnd } from '../text/cut.js';
import { codeCell, codeSpan, inline } from '../text/escape.js';
import { describeExit } from '../workspace/commands/command-runner.js';
import { blocks, bullets, table } from './markdown.js';

/** Commands are cut so that forty checks fit a pull request's body. The plan and the log have them in full. */
const MAX_SHOWN_COMMAND = 300;

function resultText(check: CheckResult): string {
  const label = {
    passed: '✅ passed',
    failed: `❌ failed (${describeExit(check)})`,
    'failing-before': '⚠️ failing before this change',
    inconclusive: '❓ inconclusive',
    'no-tests': '⚠️ ran no test',
    'not-needed': 'not run: none of its paths changed',
  }[check.status];
  return check.why ? `${label}. ${inline(check.why)}` : label;
}

function missingTestsText({ name, missingTests = [] }: CheckResult): string | false {
  const title = `Tests that ${inline(name)} runs on the base, and that this change removes or renames:`;
  return missingTests.length > 0 && blocks(title, bullets(missingTests.map(codeSpan)));
}

/** A table of the checks that fix-issue ran, with their results, and of those left to CI. */
export function checksTable(checks: CheckResult[], leftToCi: string[] = []): string {
  const rows = checks.map((check) => [
    `${inline(check.name)}${check.added ? ' (added by the implementer)' : ''}`,
    `${codeCell(cutEnd(check.run, MAX_SHOWN_COMMAND))}${check.cwd ? ` in ${codeCell(check.cwd)}` : ''}`,
    resultText(check),
  ]);
  const pending = leftToCi.map((what) => [inline(what), '', 'pending CI']);
  return blocks(table(['Check', 'Command', 'Result'], [...rows, ...pending]), ...checks.map(missingTestsText));
}

export function summariseChecks(checks: CheckResult[]): string {
  const labels = {
    passed: 'passed',
    failed: 'failed',
    'failing-before': 'failing before this change',
    inconclusive: 'inconclusive',
    'no-tests': 'ran no test',
  } as const;
  const counts = Object.entries(labels).flatMap(([status, label]) => {
    const count = checks.filter((check) => check.status === status).length;
    return count > 0 ? [`${count} ${label}`] : [];
  });
  return counts.join(', ') || 'none ran';
}
