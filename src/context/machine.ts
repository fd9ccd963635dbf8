import { joinParagraphs, section } from '../agent/briefing.js';
import { SETUP_ACTION_PATH } from '../core/config/config.js';
import { cutMiddle } from '../text/cut.js';
import type { AnyContext } from './context.js';

const MAX_SETUP_ACTION = 6_000;

/** The briefing's sections on the machine that will run the checks, for a model that must choose them blind. */
export async function describeMachine({ workspace, mode, stage }: AnyContext, base: string): Promise<string> {
  const { repository } = workspace;
  const files = await repository.listFiles(base);
  // The workflow's plan job runs none of the repository's code, so it lacks what the setup action installs.
  const isBeforeSetup = mode.kind === 'workflow' && stage === 'plan';
  const action = isBeforeSetup && files.find((file) => file.replace(/\/action\.ya?ml$/, '') === SETUP_ACTION_PATH);
  return joinParagraphs(
    section('machine', await workspace.describeTools(files), 'common build tools only; others may be installed too'),
    action &&
      section(
        'setup-action',
        cutMiddle((await repository.git.readText(base, action)) ?? '', MAX_SETUP_ACTION),
        'runs before the setup and the checks; what it installs adds to the machine, and its versions win',
      ),
  );
}
