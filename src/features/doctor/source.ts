// Checks that the workflow or action which the calling workflow names exists at that ref.

import type { Administration } from '../../forge/administration.js';
import type { Caller } from '../../forge/github/caller-workflow.js';
import { type DoctorLine, linesAbout } from './line.js';

const USES = /^([\w-]+\/[\w.-]+)(?:\/([^@]+))?@(.+)$/;

/** `administration` is undefined without a token. */
export async function sourceLines(administration: Administration | undefined, { job }: Caller): Promise<DoctorLine[]> {
  const say = linesAbout('source');
  const uses = job.uses ?? job.steps.find((step) => /\/fix-issue@/.test(step.uses ?? ''))?.uses ?? '';
  const [, repository, path = 'action.yml', ref] = USES.exec(uses) ?? [];
  // A local workflow has no ref, and the placeholder is reported with the rest of the call.
  if (!repository || !ref || repository.startsWith('OWNER/')) return [];
  const exists = await administration?.hasFile(repository, path, ref);
  if (exists) return [say.ok(`${repository} has ${path} at \`${ref}\`.`)];
  if (exists === false) {
    const cause = `${repository} has no ${path} at \`${ref}\`, so no run could start.`;
    return [say.fault(cause, 'Name a tag, branch or commit that has it, or publish the first release.')];
  }
  const reason = administration ? `The token cannot see ${repository}` : 'GitHub was not reached';
  return [say.warning(`${reason}, so \`${uses}\` was not looked up.`, 'Make sure that it exists.')];
}
