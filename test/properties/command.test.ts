import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_COMMAND_LENGTH, parseCommand } from '../../src/core/ledger/command.ts';
import { VERBS } from '../../src/core/ledger/command-table.ts';
import { GITHUB_WORDING } from '../../src/core/wording.ts';
import { help, replyComment } from '../../src/render/comments.ts';
import { rememberCommand } from '../../src/render/note-offer.ts';
import { codeBlock, codeSpan, inline, prose } from '../../src/text/escape.ts';
import { descendants, parseMarkdown } from '../../src/text/markdown.ts';
import { hostileText, SEEDED } from '../unit/text/hostile-text.ts';

const verbs = fc.constantFrom(...VERBS);
const commands = fc.tuple(verbs, hostileText).map(([verb, words]) => `/fix-issue ${verb} ${words}`);
const options = fc.constantFrom('', 'budget=', '--base ', '$', 'budget 7 ', 'base=`a` ');

test('a command is obeyed only where the page shows it as the opening words', () => {
  const property = fc.property(hostileText, commands, (before, command) => {
    const body = before.slice(0, 6) + command;
    if (!parseCommand(body)) return;
    const [first] = parseMarkdown(body.replaceAll('\u00a0', ' ')).children;
    expect(first?.type).toMatch(/^(paragraph|heading|table)$/);
    const leaf = [...descendants(first as NonNullable<typeof first>)].find((node) => 'value' in node);
    expect(leaf).toMatchObject({ type: 'text', value: expect.stringMatching(/^\s*\/fix-issue/) });
  });
  fc.assert(property, SEEDED);
});

test('a command that is quoted, in code, or repeated by us starts nothing', () => {
  const property = fc.property(commands, (command) => {
    const quoted = [`> ${command}`, `\`\`\`\n${command}`, `    ${command}`, `\t${command}`, `<!-- ${command}`];
    const ours = [
      inline,
      prose,
      codeSpan,
      codeBlock,
      (text: string) => help(text, GITHUB_WORDING),
      (text: string) => rememberCommand(text, GITHUB_WORDING),
      (text: string) => replyComment(1, text),
    ].map((as) => as(command));
    expect([...quoted, ...ours].filter(parseCommand)).toEqual([]);
  });
  fc.assert(property, SEEDED);
});

test('whatever follows a verb, the command is that verb or a call for help, and its parts are sound', () => {
  const property = fc.property(verbs, options, hostileText, (verb, option, words) => {
    const command = parseCommand(`/fix-issue ${verb} ${option}${words}`);
    expect(command?.verb).toBe(command?.mistake ? 'help' : verb);
    expect(command?.words.length).toBeLessThanOrEqual(MAX_COMMAND_LENGTH);
    expect(command?.budget ?? 0).toBeGreaterThanOrEqual(0);
    expect(command?.base ?? 'none').toMatch(/^\S+$/);
  });
  fc.assert(property, SEEDED);
});
