import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../../src/core/config/config-file.ts';
import { githubConventions } from '../../../src/forge/github/conventions.ts';
import { decodeText } from '../../../src/text/decode.ts';
import { readCustomLenses } from '../../../src/workspace/project/custom-lenses.ts';
import { readGuides, readPullTemplate } from '../../../src/workspace/project/guides.ts';
import { ENCODINGS } from '../../support/encodings.ts';
import { newRepository, workspaceOn } from '../workspace/clone.ts';

const TEXT = 'Prüfe jede Größe, 日本語 too 🙂';

describe.each(Object.entries(ENCODINGS))('%s', (_name, encode) => {
  test('gives the same text', () => {
    expect(decodeText(encode(TEXT))).toBe(TEXT);
  });

  test('conventions, lenses and the template are read from a commit as that text', async () => {
    const checkout = newRepository({
      'CONTRIBUTING.md': encode(`${TEXT}\n`),
      '.github/pull_request_template.md': encode(`${TEXT}\n`),
      '.github/fix-issue/lenses/sizes.md': encode(`---\npaths: [src/**]\n---\n${TEXT}\n`),
    });
    const { repository } = workspaceOn(checkout);
    expect((await readGuides(repository, 'HEAD')).conventions).toEqual([{ path: 'CONTRIBUTING.md', text: TEXT }]);
    expect(await readPullTemplate(repository, 'HEAD', githubConventions(null).paths.pullTemplates)).toBe(TEXT);
    expect(await readCustomLenses(repository, 'HEAD')).toMatchObject([{ name: 'sizes', text: TEXT }]);
  });
});

test('a configuration in Latin-1 is refused where a value would be garbled, and not for a comment', () => {
  const parsed = (text: string) => parseConfig(decodeText(Buffer.from(text, 'latin1')), 'fix-issue.yml');
  expect(parsed('# Größe\nbudget: 3\n').budget).toBe(3);
  expect(() => parsed('budget: 3\nsetup: make größe\n')).toThrow('line 2: a value has letters that are not UTF-8');
});

test('a link in a commit is followed inside the repository, and not out of it', async () => {
  const checkout = newRepository({ 'shared/settings.yml': 'budget: 3\n' });
  symlinkSync('shared/settings.yml', join(checkout.root, 'inside.yml'));
  symlinkSync(join(checkout.root, 'shared/settings.yml'), join(checkout.root, 'outside.yml'));
  checkout.commit({});
  const { git } = workspaceOn(checkout).repository;
  expect(await git.readText('HEAD', 'inside.yml')).toBe('budget: 3\n');
  for (const path of ['outside.yml', 'shared', 'missing.yml']) expect(await git.readText('HEAD', path)).toBeUndefined();
});
