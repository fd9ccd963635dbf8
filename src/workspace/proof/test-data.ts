import { posix } from 'node:path';
import { checkPartsOf } from '../../core/check-definitions.js';
import { isCodeFile, isFixture } from '../../core/test-files.js';
import type { Repository } from '../repository.js';

/**
 * Tells a test's own files from the fix. A test that fails only because its input is missing proves nothing, so its data
 * goes with it into the run without the fix. A file is the test's when tests name it and the product's code does not.
 */

export interface TestData {
  /** Files that a test reads. */
  data: string[];
  /** New code that only tests name. It may be a test's input, or a module that the fix adds. */
  code: string[];
}

interface Search {
  base: string;
  head: string;
  /** The test's command, which may name files too. */
  run: string;
  isTest(path: string): boolean;
}

interface Mentions {
  byProduct: boolean;
  byTests: boolean;
  byChangedTests: boolean;
}

const NAMED_LIKE_TEST_DATA = /expected|golden|baseline|sample|cases|corpus/i;

const isBuildFile = (path: string): boolean => checkPartsOf(path) !== undefined;
const asPattern = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** Those of a change's other files that belong to its tests. */
export async function testDataAmong(repository: Repository, paths: string[], search: Search): Promise<TestData> {
  const found: TestData = { data: [], code: [] };
  const candidates = paths.filter((path) => !search.isTest(path) && !isBuildFile(path));
  if (candidates.length === 0) return found;
  const [inBase, inHead] = [new Set(await repository.files(search.base)), await repository.files(search.head)];
  const changed = new Set((await repository.changedFiles(search.base, search.head)).map(({ path }) => path));
  const isProduct = (path: string): boolean => isCodeFile(path) && !search.isTest(path) && !isFixture(path);
  const searched = new Map<string, string[]>();

  async function mentionsOf(pattern: string, self: string): Promise<Mentions> {
    const files = searched.get(pattern) ?? (await filesMatching(repository, search.head, pattern));
    searched.set(pattern, files);
    const others = files.filter((path) => path !== self);
    const tests = others.filter((path) => search.isTest(path));
    const inCommand = new RegExp(pattern).test(search.run);
    return {
      byProduct: others.some((path) => isProduct(path) || (isBuildFile(path) && !search.isTest(path))),
      byTests: inCommand || tests.length > 0,
      byChangedTests: inCommand || tests.some((path) => changed.has(path)),
    };
  }
  const mentionsOfName = (name: string, self: string): Promise<Mentions> =>
    mentionsOf(`(^|[^-A-Za-z0-9_])${asPattern(name)}([^-A-Za-z0-9_]|$)`, self);

  /** A test may read all that is in a folder, if that folder holds none of the product's code. */
  async function isInTestsFolder(path: string): Promise<boolean> {
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      if (inHead.some((file) => file.startsWith(`${folder}/`) && isProduct(file))) return false;
      const by = await mentionsOf(`['"\`/ ]${asPattern(posix.basename(folder))}['"\`/]`, path);
      if (by.byProduct)
        return by.byChangedTests && !inHead.some((file) => inBase.has(file) && file.startsWith(`${folder}/`));
      if (by.byTests) return true;
    }
    return false;
  }

  async function isData(path: string): Promise<boolean> {
    if (isFixture(path)) return true;
    // A file that was there before is more likely the product's own data, in which the bug may lie.
    if (inBase.has(path) && !NAMED_LIKE_TEST_DATA.test(path)) return false;
    for (const name of new Set([path, posix.basename(path)])) {
      const { byProduct, byTests } = await mentionsOfName(name, path);
      if (byProduct || byTests) return !byProduct;
    }
    return isInTestsFolder(path);
  }

  for (const path of candidates) {
    const isScript = posix.extname(path) === '' && (await repository.readFile(search.head, path))?.startsWith('#!');
    if (!isCodeFile(path) && !isScript) {
      if (await isData(path)) found.data.push(path);
    } else if (isFixture(path)) {
      const folder = posix.basename(posix.dirname(path));
      const { byProduct } = await mentionsOf(`${asPattern(folder)}[./]+${asPattern(posix.parse(path).name)}`, path);
      if (!byProduct) found.data.push(path);
    } else if (!inBase.has(path) && (await mentionsOfName(posix.basename(path), path)).byTests) {
      if (!(await mentionsOfName(posix.parse(path).name, path)).byProduct) found.code.push(path);
    }
  }
  return found;
}

async function filesMatching({ git }: Repository, commit: string, pattern: string): Promise<string[]> {
  const listed = await git.attempt(['grep', '-z', '-l', '-I', '-E', '-e', pattern, commit]);
  return (listed ?? '').split('\0').flatMap((entry) => (entry ? entry.slice(commit.length + 1) : []));
}
