import { expect, test } from 'vitest';
import { sidePassWording, terminalWording } from '../../../../src/cli/terminal/wording.ts';
import {
  CONTINUE,
  commandName,
  GITHUB_WORDING,
  giveCommand,
  phrase,
  START,
  thenResume,
  toText,
} from '../../../../src/core/wording.ts';
import { GITLAB_WORDING } from '../../../../src/forge/gitlab/wording.ts';

test.each([
  [CONTINUE, 'continue', 'Run the same command again'],
  [START, 'diagnose', 'Run the same command again'],
  [CONTINUE, 'restart', 'Run again without `--restart`'],
  [phrase`Then ${giveCommand('approve')}.`, 'continue', 'Then run again with `--approve`.'],
  [giveCommand('approve'), 'plan', 'Run again with `--approve` in place of `--plan`'],
  [giveCommand('plan'), 'plan', 'Run again with `--plan`'],
  [giveCommand('code'), 'continue', 'Run again with `--restart`'],
  [giveCommand('diagnose', { words: 'yes' }), 'diagnose', 'Run again with `--diagnose yes`'],
  [giveCommand('continue', { budget: 30 }), 'continue', 'Run again with `--budget 30`'],
  [giveCommand('continue', { cleared: true }), 'continue', 'Run again with `--not-a-vulnerability`'],
  [giveCommand(undefined, { item: 'all' }), 'continue', 'Run again with `--item all`'],
  [commandName('plan', { base: 'NAME' }), 'fix', '`--base NAME`'],
  [commandName('continue'), 'continue', '`fix-issue run`'],
  [thenResume('Merge it'), 'fix', 'Merge it, then run again without `--fix`.'],
  // These have no flag.
  [giveCommand('review'), 'continue', 'Comment `/fix-issue review`'],
  [commandName('retro', { budget: 20 }), 'continue', '`/fix-issue retro budget=20`'],
  // Plain text is never rewritten.
  ['Comment `/fix-issue plan`.', 'continue', 'Comment `/fix-issue plan`.'],
] as const)('%j after %s reads %j', (text, used, expected) => {
  expect(toText(text, terminalWording(GITHUB_WORDING, used))).toBe(expected);
});

test('after a triage, starting and triaging are subcommands', () => {
  const text = phrase`${START}, ${giveCommand('triage')}, or ${CONTINUE}.`;
  expect(toText(text, sidePassWording(GITHUB_WORDING, '7'))).toBe(
    'Run `fix-issue run 7`, run `fix-issue triage 7`, or run the same command again.',
  );
});

test.each([
  [giveCommand(), "Run `fix-issue run '!7'`", 'Run the same command again'],
  [giveCommand('continue', { budget: 30 }), "Run `fix-issue run '!7' --budget 30`", 'Run again with `--budget 30`'],
  [giveCommand('fix'), "Run `fix-issue run '!7' --fix`", 'Run again with `--fix`'],
  [
    giveCommand('review'),
    "Comment `/fix-issue review` and run `fix-issue run '!7'`",
    'Comment `/fix-issue review` and run the same command again',
  ],
])('on GitLab, %j always includes running the command line', (text, posted, printed) => {
  expect(toText(text, GITLAB_WORDING.about({ kind: 'pull', number: 7 }))).toBe(posted);
  expect(toText(text, terminalWording(GITLAB_WORDING))).toBe(printed);
});
