// Separates a test's data files from the fix. A test that fails only because its input is missing proves nothing, so
// its data is included in the run without the fix. A file belongs to the tests if they mention it and the product's
// code does not.

import { posix } from 'node:path';
import { checkPartsOf } from '../../core/checks/check-definitions.js';
import { isCodeFile, isFixture } from '../../core/checks/test-files.js';
import { escapeRegExp } from '../../text/regexp.js';
import type { Repository } from '../git/repository.js';

export interface TestData {
  /** Files that a test reads. */
  data: string[];
  /** New code that only tests mention. It may be a test's input, or a module that the fix adds. */
  code: string[];
}

interface Search {
  base: string;
  head: string;
  /** The test's command, which may also mention files. */
  run: string;
  isTest(path: string): boolean;
}

/** Which kinds of files mention a name. */
interface Mentions {
  byProduct: boolean;
  byTests: boolean;
  byChangedTests: boolean;
}

const NAMED_LIKE_TEST_DATA = /expected|golden|baseline|sample|cases|corpus/i;
const DATA_FOLDER = /(?:^|\/)(data|inputs?|outputs?)\//;
const TEST_HELPER = /(?:^|\/)(test[-_]?(?:utils?|helpers?|support)|setup[-_]?tests)[./]/i;
/** What precedes a folder's name in a line that builds a path. It rules out the `data` in `on('data')`. */
const BUILDS_PATH = '([Jj]oin|resolve|[Pp]ath|[Dd]ir|DIR|PATH|[Ff]older|File|[Gg]lob|open|walk|embed|/)';

const isBuildFile = (path: string): boolean => checkPartsOf(path) !== undefined;

/** Finds the files among `paths` that are not tests but belong to them. */
export async function findTestData(repository: Repository, paths: string[], search: Search): Promise<TestData> {
  const found: TestData = { data: [], code: [] };
  const candidates = paths.filter((path) => !search.isTest(path));
  if (candidates.length === 0) return found;
  const [inBase, inHead] = [new Set(await repository.listFiles(search.base)), await repository.listFiles(search.head)];
  const changed = new Set((await repository.listChangedFiles(search.base, search.head)).map(({ path }) => path));
  const isProduct = (path: string): boolean => isCodeFile(path) && !search.isTest(path) && !isFixture(path);
  const searched = new Map<string, string[]>();

  async function findMentions(pattern: string, self: string): Promise<Mentions> {
    const files = searched.get(pattern) ?? (await grepFiles(repository, search.head, pattern));
    searched.set(pattern, files);
    const others = files.filter((path) => path !== self);
    const tests = others.filter((path) => search.isTest(path));
    const inCommand = new RegExp(pattern).test(search.run);
    return {
      byProduct: others.some(
        (path) => isProduct(path) || (isBuildFile(path) && !search.isTest(path) && !isFixture(path)),
      ),
      byTests: inCommand || tests.length > 0,
      byChangedTests: inCommand || tests.some((path) => changed.has(path)),
    };
  }
  const findNameMentions = (name: string, self: string): Promise<Mentions> =>
    findMentions(`(^|[^-A-Za-z0-9_])${escapeRegExp(name)}([^-A-Za-z0-9_]|$)`, self);

  const filesIn = (folder: string): string[] => inHead.filter((file) => file.startsWith(`${folder}/`));
  const isNewFolder = (folder: string): boolean => !filesIn(folder).some((file) => inBase.has(file));

  /**
   * Whether tests mention one of the file's folders, and so may read it. The search goes up until a folder has product
   * code.
   */
  async function isInTestsFolder(
    path: string,
    holdsProduct: (folder: string) => boolean,
    namedByProduct = false,
  ): Promise<boolean> {
    for (let folder = posix.dirname(path); folder !== '.' && !holdsProduct(folder); folder = posix.dirname(folder)) {
      const name = escapeRegExp(posix.basename(folder));
      const mentions = await findMentions(`['"\`/ ]${name}['"\`/]`, path);
      const asPath = `['"\`/ ]${name}/|/${name}['"\`]|${BUILDS_PATH}.*['"\`]${name}['"\`]`;
      if (mentions.byProduct && (await findMentions(asPath, path)).byProduct)
        return mentions.byChangedTests && isNewFolder(folder);
      if (mentions.byProduct || namedByProduct ? mentions.byChangedTests : mentions.byTests) return true;
    }
    return false;
  }

  /** Whether a test builds the file's name from parts, as in `name + '.csv'`. */
  async function isNamedInParts(path: string): Promise<boolean> {
    const { dir, name, ext } = posix.parse(path);
    if (!ext || !(await findMentions(`(['"\`}*]|%s)${escapeRegExp(ext)}['"\`]`, path)).byChangedTests) return false;
    const { byProduct, byChangedTests } = await findMentions(`['"\`/]${escapeRegExp(name)}['"\`]`, path);
    if (byProduct || !byChangedTests) return false;
    return !dir || !(await findMentions(`['"\`/]${escapeRegExp(posix.basename(dir))}['"\`/]`, path)).byProduct;
  }

  /** Whether tests mention a file such as `data/in.json`, while the product mentions neither it nor its folder. */
  async function isOnlyTestsInput(path: string): Promise<boolean> {
    const folder = DATA_FOLDER.exec(path)?.[1];
    if (!folder || !inHead.some(isProduct)) return false;
    const { byProduct, byTests } = await findNameMentions(posix.basename(path), path);
    return byTests && !byProduct && !(await findMentions(`['"\`/ ]${folder}['"\`/]`, path)).byProduct;
  }

  async function isData(path: string): Promise<boolean> {
    if (isFixture(path)) return true;
    // An existing file is more likely the product's own data, and the bug may be in it.
    if (inBase.has(path) && !NAMED_LIKE_TEST_DATA.test(path)) return isOnlyTestsInput(path);
    const holdsProduct = (folder: string): boolean => filesIn(folder).some(isProduct);
    if (isBuildFile(path)) return isInTestsFolder(path, holdsProduct, true);
    const whole = await findNameMentions(path, path);
    if (whole.byProduct || whole.byTests) return !whole.byProduct;
    const { byProduct, byTests } = await findNameMentions(posix.basename(path), path);
    // The product may mention a bare name, such as config.json, and be given a test's folder to look in.
    if (await isInTestsFolder(path, holdsProduct, byProduct)) return true;
    return !byProduct && (byTests || (await isNamedInParts(path)));
  }

  async function isNewInput(path: string): Promise<boolean> {
    if (inBase.has(path) || (await findNameMentions(posix.parse(path).name, path)).byProduct) return false;
    if ((await findNameMentions(posix.basename(path), path)).byTests) return true;
    const mayHoldInputs = (folder: string): boolean => NAMED_LIKE_TEST_DATA.test(folder) || /example/i.test(folder);
    return isInTestsFolder(path, (folder) => !mayHoldInputs(folder));
  }

  async function isHelper(path: string): Promise<boolean> {
    const name = TEST_HELPER.exec(path)?.[1];
    if (!name) return false;
    const { byProduct, byTests } = await findNameMentions(name, path);
    return byTests && !byProduct;
  }

  for (const path of candidates) {
    const isScript = posix.extname(path) === '' && (await repository.readFile(search.head, path))?.startsWith('#!');
    if (!isCodeFile(path) && !isScript) {
      if (await isData(path)) found.data.push(path);
    } else if (isFixture(path)) {
      const folder = posix.basename(posix.dirname(path));
      const { byProduct } = await findMentions(
        `${escapeRegExp(folder)}[./]+${escapeRegExp(posix.parse(path).name)}`,
        path,
      );
      if (!byProduct) found.data.push(path);
    } else if (await isHelper(path)) found.data.push(path);
    else if (await isNewInput(path)) found.code.push(path);
  }
  return found;
}

async function grepFiles({ git }: Repository, commit: string, pattern: string): Promise<string[]> {
  const listed = await git.tryRun(['grep', '-z', '-l', '-I', '-E', '-e', pattern, commit]);
  return (listed ?? '').split('\0').flatMap((entry) => (entry ? entry.slice(commit.length + 1) : []));
}
