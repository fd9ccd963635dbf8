import { expect, test } from 'vitest';
import { CONFIG_PATHS_ON_GITLAB } from '../../../../src/core/config/locations.ts';
import { notesLines } from '../../../../src/features/doctor/notes.ts';
import { type Files, newRepository, workspaceOn } from '../../workspace/clone.ts';

async function linesFor(files: Files) {
  const { repository } = workspaceOn(newRepository({ 'src/a.js': '', 'b.sql': '', ...files }));
  return (await notesLines(repository, 'HEAD', CONFIG_PATHS_ON_GITLAB)).map(
    ({ state, message }) => `${state}: ${message}`,
  );
}

test('doctor names each note whose path is gone, and notes that do not fit', async () => {
  const notes = `- In \`src/\` and \`lib/\`: One.\n- ${'word '.repeat(4100)}\n## In \`src/\`\n- Fine.\n- In \`*.sql\`: Two.\n`;
  expect(await linesFor({ '.github/fix-issue/notes.md': notes })).toEqual([
    expect.stringMatching(/^warning: No file matches `lib\/`, .*One\./),
    expect.stringMatching(/^warning: No file is in all of `src\/`, `\*\.sql`, .*Two\./),
    expect.stringMatching(/^warning: .* may miss 1 of them/),
  ]);
});

test("sound notes are counted, GitLab's file comes first, and no file gives no line", async () => {
  const files = {
    '.gitlab/fix-issue/notes.md': '- In `src/`: A.\n- B.\n',
    '.github/fix-issue/notes.md': '- In `gone/`: C.',
  };
  expect(await linesFor(files)).toEqual(['ok: .gitlab/fix-issue/notes.md has 2 notes.']);
  expect(await linesFor({})).toEqual([]);
});
