import { existsSync, readdirSync } from 'node:fs';
import { toString as textOf } from 'mdast-util-to-string';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/generate/index.mjs';
import { VERBS } from '../../src/core/ledger/command-table.ts';
import { MANUAL, nodesOf, PAGES, ROOT, read } from './pages.ts';

/** As GitHub names them. A repeated heading's numbered anchor is not worth linking to. */
const anchorsOf = (page: string) =>
  nodesOf(page)
    .filter(({ type }) => type === 'heading')
    .map((heading) =>
      textOf(heading)
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

const linksOf = (page: string) =>
  nodesOf(page).flatMap((node) => {
    if (node.type === 'html')
      return [...node.value.matchAll(/\b(?:src|srcset|href)="(.*?)"/g)].map(([, url]) => `${url}`);
    return 'url' in node ? node.url : [];
  });

function isDead(page: string, link: string): boolean {
  const target = new URL(link, new URL(page, ROOT));
  if (target.protocol !== 'file:') return false;
  if (!target.href.startsWith(ROOT.href) || !existsSync(target)) return true;
  return target.hash !== '' && !anchorsOf(target.pathname.slice(ROOT.pathname.length)).includes(target.hash.slice(1));
}

test('no link within the project is dead', () => {
  expect(['nowhere.md', 'setup.md#nowhere', 'setup.md#the-gate'].map((link) => isDead('docs/x.md', link))).toEqual([
    true,
    true,
    false,
  ]);
  const dead = PAGES.flatMap((page) => linksOf(page).flatMap((link) => (isDead(page, link) ? `${page}: ${link}` : [])));
  expect(dead).toEqual([]);
});

test("the README's index lists every page", () => {
  expect(MANUAL.filter((page) => !read('README.md').includes(`](${page}) |`))).toEqual([]);
});

test('the manual names every command', () => {
  expect(VERBS.filter((verb) => !read('docs/commands.md').includes(`/fix-issue ${verb}`))).toEqual([]);
});

test('the generated files are current', () => {
  const stale = [...generatedFiles()].flatMap(([path, text]) => (read(path) === text ? [] : path));
  expect(stale, 'Run `npm run generate`').toEqual([]);
});

test('each message under Troubleshooting stands in the source', () => {
  const code = readdirSync(new URL('src/', ROOT), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .flatMap((name) => read(`src/${name}`).replaceAll('\\`', '`').split('\n'))
    .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line));
  const isSaid = (message: string) => {
    const parts = message.split('…').map((part) => part.replace(/[^\w ]/g, '\\$&'));
    const form = new RegExp(parts.join('\\$\\{.*\\}'));
    return code.some((line) => form.test(line));
  };
  const messages = [...read('docs/troubleshooting.md').matchAll(/^\| Message .*\n.*\n((?:\|.*\n)+)/gm)]
    .flatMap(([, rows]) => `${rows}`.trim().split('\n'))
    .map((row) => `${row.split('|')[1]}`.trim());
  expect(messages.length).toBeGreaterThan(20);
  expect(isSaid('The sandbox cannot begin without ….')).toBe(false);
  expect(messages.filter((message) => !isSaid(message))).toEqual([]);
});
