// Which of a change's files belong to its test, and so are no part of the fix.
import { expect, test } from 'vitest';
import { isTestFile } from '../../../../src/core/checks/test-files.ts';
import { findTestData } from '../../../../src/workspace/proof/test-data.ts';
import { launchGit } from '../../../support/launcher.ts';
import { type Files, newRepository, workspaceOn } from '../clone.ts';
import { BUGGY, OPENING } from './prove.ts';

/** For a change that writes the file at `path`, and adds a test with this body. */
function testDataOf(path: string, body: string, before: Files) {
  const checkout = newRepository({ 'half.js': BUGGY, ...before });
  const base = checkout.git('rev-parse', 'HEAD');
  const head = checkout.commit({ 'half.test.js': `${OPENING}test('halves', () => {\n${body}\n});\n`, [path]: '9' });
  const { repository } = workspaceOn(checkout, { startGit: launchGit });
  return findTestData(repository, [path], { base, head, run: 'node --test', isTest: isTestFile });
}

test.each([
  ['numbers.txt', "fs.readFileSync('numbers.txt')", {}],
  ['samples/one.txt', "fs.readFileSync('samples/' + fs.readdirSync('samples')[0])", {}],
  ['fixtures/app/package.json', "fs.readFileSync('fixtures/app/package.json')", {}],
  ['data/in.json', "fs.readFileSync('data/in.json')", { 'data/in.json': '6' }],
  ['data/b.txt', "fs.readdirSync('data')[1].length", { 'data/a.txt': '', 'io.js': "input.on('data', read);" }],
  [
    'demo/basic/config.json',
    "require('./io.js')('demo/basic')",
    { 'io.js': "module.exports = (folder) => require('fs').readFileSync(folder + '/config.json');" },
  ],
  ['six.csv', "['six'].map((name) => fs.readFileSync(name + '.csv'))", {}],
  ['testUtils.js', "require('./testUtils').six()", { 'testUtils.js': '' }],
])("%s, which only the test needs, is the test's data", async (path, body, before) => {
  expect(await testDataOf(path, body, before)).toEqual({ data: [path], code: [] });
});

test("new code in a folder that only the test lists may be the test's input", async () => {
  const found = await testDataOf('samples/one.js', "fs.readdirSync('samples')", {});
  expect(found).toEqual({ data: [], code: ['samples/one.js'] });
});

test('a new file that the product looks for is part of the fix', async () => {
  const before = {
    'words.js': "module.exports = (to) => require('./locales/' + to + '.json');",
    'locales/en.json': '1',
  };
  expect(await testDataOf('locales/de.json', "require('./words.js')('de')", before)).toEqual({ data: [], code: [] });
});
