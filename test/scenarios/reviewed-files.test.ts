// A review is clean only when every changed file was read or accounted for.
import { expect, test } from 'vitest';
import { finding, submit } from '../support/scene/project.ts';
import { reviewScene } from '../support/scene/reviewing.ts';

const lock = (resolved: string) =>
  JSON.stringify({ packages: { 'node_modules/left': { version: '1.0.0', resolved, integrity: 'sha512-a' } } }, null, 2);

async function reviewOf(scene, branch: string, files: object) {
  scene.github.commit(branch, files);
  await scene.review(scene.open({ head: branch }));
  return scene.github.reviews.at(-1).body;
}

test('a lock file is reviewed as a summary, alone or beside other changes, and its summary can be quoted', async () => {
  const moved = 'changed left 1.0.0; source changed from https://a.example/left.tgz to https://b.example/left.tgz';
  const scene = await reviewScene({
    files: { 'package-lock.json': lock('https://a.example/left.tgz'), '.gitattributes': 'package-lock.json -diff\n' },
    script: {
      correctness: ({ conversation }) =>
        submit({ findings: conversation === 0 ? [finding({ file: 'package-lock.json', quote: moved })] : [] }),
    },
  });
  const changed = { 'package-lock.json': lock('https://b.example/left.tgz') };
  expect(await reviewOf(scene, 'alone', changed)).toMatch(/1 must-fix.*Reviewed as a summary.*package-lock\.json/s);
  expect(await reviewOf(scene, 'beside', { ...changed, 'a.js': 'a();\n' })).toContain('fix-bug-approved');
  for (const { briefing } of scene.asked('correctness')) expect(briefing).toContain(`\n${moved}\n`);
});

test('a change of which nothing can be read costs nothing and is not clean, and one with a readable file can be', async () => {
  const scene = await reviewScene();
  const body = await reviewOf(scene, 'logo', { 'logo.png': 'PNG\0' });
  expect(body).toMatch(/incomplete.*Nothing was reviewed.*binary files: `logo\.png`/s);
  expect([scene.models.requests, scene.labels()]).toEqual([[], ['requires-manual-review']]);
  expect(await reviewOf(scene, 'both', { 'logo.png': 'PNG\0', 'a.js': 'a();\n' })).toContain('fix-bug-approved');
});

test('a true quotation from a UTF-16 file is kept, and a false one is listed as dropped', async () => {
  const quoting = (title: string, quote: string) => finding({ title, quote, file: 'drop.sql' });
  const findings = [quoting('True', 'DROP TABLE größe;'), quoting('False', 'DROP TABLE other;')];
  const scene = await reviewScene({ script: { correctness: () => submit({ findings }) } });
  const sql = Buffer.from('\ufeffSELECT 1;\r\nDROP TABLE größe;\r\n', 'utf16le');
  const body = await reviewOf(scene, 'sql', { 'drop.sql': sql });
  expect(body).toMatch(/1 must-fix.*True \(`drop\.sql:2`\).*Dropped: 1 finding.*False.*Misquoted/s);
});
