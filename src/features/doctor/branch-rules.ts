// Checks that the repository's rulesets and branch protection allow our pushes and commits.

import type { Config } from '../../core/config/config.js';
import type { Administration } from '../../forge/administration.js';
import { type Caller, hasPushCredential } from '../../forge/github/caller-workflow.js';
import type { PullBranches } from '../../forge/github/workflow-file.js';
import { codeList, type DoctorLine, linesAbout } from './line.js';

const SIGNATURES_RULE = 'required_signatures';
/** Ruleset rules that reject our push if they apply to our branch. */
const BLOCKING_RULES = ['creation', 'update', 'pull_request', 'required_status_checks', 'required_deployments'];

const signing = linesAbout('signing');

export function unsignedPush(branch: string): DoctorLine {
  const cause = `A ruleset takes only signed commits on \`${branch}\`, and \`sign-commits\` is false, so the push would be refused.`;
  return signing.fault(cause, 'Remove `sign-commits: false` from the configuration.');
}

export async function ruleLines(
  administration: Administration,
  { config, caller, proposal }: { config: Config; caller: Caller | undefined; proposal: PullBranches },
): Promise<DoctorLine[]> {
  const { base, branch } = proposal;
  // The answer is undefined if the repository's GitHub plan has no rulesets.
  const [onBranch = [], onBase = []] = [await administration.listRules(branch), await administration.listRules(base)];
  const setting = config['sign-commits'];
  // An App or a token's user may be on the ruleset's bypass list, which GitHub's response does not show.
  const mayBypass = caller !== undefined && hasPushCredential(caller);

  async function signingLine(): Promise<DoctorLine> {
    if (setting === false && onBranch.includes(SIGNATURES_RULE)) {
      if (!mayBypass) return unsignedPush(branch);
      return signing.unknown(
        `A ruleset takes only signed commits on \`${branch}\`, unless the App or the push token may bypass it.`,
        'If not, remove `sign-commits: false` from the configuration.',
      );
    }
    const byRuleset = [...onBranch, ...onBase].includes(SIGNATURES_RULE);
    if (setting === true || (byRuleset && setting === 'auto')) return signing.ok('GitHub will sign the commits.');
    const required = byRuleset || (await administration.protectionRequiresSignatures(base));
    if (required) {
      const cause = `\`${base}\` takes only signed commits, and ours would be unsigned, so they could not be merged.`;
      return signing.fault(cause, 'Set `sign-commits: true` in the configuration.');
    }
    if (required === false) return signing.ok('No rule asks for signed commits.');
    return signing.unknown(
      'No ruleset asks for signed commits, but only an administrator can read classic branch protection.',
      'If that does, set `sign-commits: true`.',
    );
  }

  const blocking = [...new Set(onBranch)].filter((rule) => BLOCKING_RULES.includes(rule));
  const rules = linesAbout('branch rules');
  const blocked = (mayBypass ? rules.warning : rules.fault)(
    `A ruleset puts ${codeList(blocking)} on branches such as \`${branch}\`, which refuses our pushes.`,
    'Leave those branches out of it, or push as an App that may bypass it.',
  );
  return [await signingLine(), blocking.length > 0 ? blocked : rules.ok(`No ruleset blocks pushes to \`${branch}\`.`)];
}
