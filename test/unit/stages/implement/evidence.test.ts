import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EvidenceFolder } from '../../../../src/stages/implement/evidence.ts';
import { registerSecret } from '../../../../src/text/redact.ts';
import { folderStore } from '../../../../src/workspace/storage/folder-store.ts';
import { launchSync } from '../../../support/launcher.ts';
import { png } from '../../../support/png.ts';
import { checkoutAt, GIT_ONLY, temporaryFolder } from '../../workspace/clone.ts';

const accept = async () => undefined;

function scratch() {
  const { root, write } = checkoutAt(temporaryFolder());
  const evidence = new EvidenceFolder(root);
  const store = folderStore(temporaryFolder(), 'run');
  const services = { store, workspace: { folder: temporaryFolder() }, progress: { note: () => {} } };
  const stored = async () =>
    (await evidence.store(services)).map(({ name, stored }) => [name, readFileSync(store.locate(stored)).length]);
  return { folder: join(root, 'evidence'), write, evidence, stored };
}

test('only regular image files of a limited size are taken, and the implementer hears once of the rest', async () => {
  const { folder, write, evidence, stored } = scratch();
  registerSecret('a-secret-of-this-run');
  write({
    'private.png': png(2, 2),
    'evidence/[after] fix.html': png(3, 3),
    'evidence/huge.png': png(2400, 2400),
    'evidence/notes.png': 'text',
    'evidence/secret.png': Buffer.concat([png(2, 2), Buffer.from('a-secret-of-this-run')]),
    'evidence/script.svg': '<svg xmlns="http://www.w3.org/2000/svg"/>',
    'evidence/deep/a.png': png(2, 2),
  });
  symlinkSync('../private.png', join(folder, 'link.png'));
  launchSync(['mkfifo', 'pipe.png'], { cwd: folder, env: GIT_ONLY });
  const objection = await evidence.aroundCheck(accept);
  for (const words of ['huge.png is larger', 'notes.png is not a PNG', 'link.png is not a regular', 'holds a secret'])
    expect(objection).toContain(words);
  expect(await evidence.aroundCheck(accept)).toBeUndefined();
  expect(await stored()).toEqual([['-after-fix.png', png(3, 3).length]]);
});

test('at most six are taken, and they outlast checks that empty the folder and fail', async () => {
  const { folder, write, evidence, stored } = scratch();
  write(Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((number) => [`evidence/${number}.png`, png(number, 1)])));
  expect(await evidence.aroundCheck(accept)).toContain('7.png is beyond the first 6');
  await evidence.aroundCheck(async () => {
    rmSync(folder, { recursive: true });
    return 'A check failed.';
  });
  rmSync(join(folder, '1.png'));
  await evidence.aroundCheck(accept);
  expect((await stored()).map(([name]) => name)).toEqual(['2.png', '3.png', '4.png', '5.png', '6.png']);
});

test('a folder that is a link is neither read nor written', async () => {
  const { folder, write, evidence, stored } = scratch();
  write({ 'evidence/a.png': png(1, 1), 'elsewhere/b.png': png(1, 1) });
  await evidence.aroundCheck(async () => {
    rmSync(folder, { recursive: true });
    symlinkSync('elsewhere', folder);
    return 'A check failed.';
  });
  await evidence.aroundCheck(accept);
  expect([await stored(), readdirSync(folder)]).toEqual([[], ['b.png']]);
});
