// The replies to a command that does not fit the pull request's state. Local work has only a branch, so its replies say
// that.

import { commandName, giveCommand, PULL_REQUEST, phrase, START } from '../wording.js';

const ON_FORGE = {
  noPull: phrase`There is no ${PULL_REQUEST} yet. ${START} to carry on.`,
  hasPull: phrase`There is a ${PULL_REQUEST} already. Ask for changes with ${commandName('fix')}, or close it and use ${commandName('restart')}.`,
  closed: phrase`The ${PULL_REQUEST} is closed. ${giveCommand('restart')} for a fresh attempt.`,
  stillOpen: phrase`Close the ${PULL_REQUEST} first, saying why, and then restart.`,
};

const LOCALLY: typeof ON_FORGE = {
  noPull: phrase`There is no branch yet. ${START} to carry on.`,
  hasPull: phrase`There is a branch already. Ask for changes with ${commandName('fix')}, or delete or rename it and use ${commandName('restart')}.`,
  closed: phrase`The branch is gone, or has been merged. ${giveCommand('restart')} for a fresh attempt.`,
  stillOpen: 'The last attempt still has its branch. Delete or rename that, and then restart.',
};

export const refusals = ({ local }: { local?: boolean }): typeof ON_FORGE => (local ? LOCALLY : ON_FORGE);
