import { test } from 'vitest';
import { expectEveryCrashToHeal } from '../support/scene/crash.ts';
import { onGitLab } from '../support/scene/crash-gitlab.ts';

test(
  'on GitLab, a run that dies just before or after any one of its writes is resumed to the same end',
  { timeout: 1_200_000 },
  () => expectEveryCrashToHeal(onGitLab),
);
