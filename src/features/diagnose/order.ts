import { discussionOf } from '../../context/issue-context/discussion.js';
import { prepareKeptCommits } from '../../state/kept-commits.js';
import type { PreparePass } from '../../state/pass-input.js';

/** Adds to the order what the model needs to reproduce the bug. */
export const prepareDiagnosis: PreparePass = async (services, survey, due) => {
  const { diagnosis } = due.work;
  const { guidance = '', allowed = [] } = diagnosis ?? {};
  const diagnose = { onlyBugs: !diagnosis, guidance, allowed, discussion: discussionOf(survey.state.comments).text };
  return { ...(await prepareKeptCommits(services, survey, due)), order: { diagnose } };
};
