import { test } from 'vitest';
import { expectEveryCrashToHeal } from '../support/scene/crash.ts';
import { onGitHub } from '../support/scene/crash-github.ts';

test(
  'on GitHub, a run that dies just before or after any one of its writes is resumed to the same end',
  { timeout: 1_200_000 },
  () => expectEveryCrashToHeal(onGitHub),
);
