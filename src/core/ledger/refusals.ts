/** Why a command does not fit the state of the pull request. Local work has only a branch, and is told so. */

const ON_GITHUB = {
  noPull: 'There is no pull request yet. Comment `/fix-issue` to carry on.',
  hasPull:
    'There is a pull request already. Ask for changes with `/fix-issue fix`, or close it and use `/fix-issue restart`.',
  closed: 'The pull request is closed. Comment `/fix-issue restart` for a fresh attempt.',
  stillOpen: 'Close the pull request first, saying why, and then restart.',
};

const LOCALLY: typeof ON_GITHUB = {
  noPull: 'There is no branch yet. Comment `/fix-issue` to carry on.',
  hasPull:
    'There is a branch already. Ask for changes with `/fix-issue fix`, or delete or rename it and use `/fix-issue restart`.',
  closed: 'The branch is gone, or has been merged. Comment `/fix-issue restart` for a fresh attempt.',
  stillOpen: 'The last attempt still has its branch. Delete or rename that, and then restart.',
};

export const refusals = ({ local }: { local?: boolean }): typeof ON_GITHUB => (local ? LOCALLY : ON_GITHUB);
