import type { AnyContext } from '../../context/context.js';
import { isTestFile } from '../../core/checks/test-files.js';
import { cutEnd } from '../../text/cut.js';
import { keywords } from '../../text/keywords.js';

const SAMPLES = 2;
const MAX_SAMPLE = 3000;
const CODE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|swift|cs|php|c|cc|cpp|exs|dart|lua|hs|clj|jl|r|t|sh|bats)$/i;

/** The start of the tests whose paths share most words with the issue, to show the project's way of writing one. */
export async function testSamples(
  { workspace, route }: AnyContext,
  words: string,
): Promise<{ path: string; text: string }[]> {
  const repository = await workspace.requireClone();
  const commit = await repository.obtainBranch(route.defaultBranch);
  const wanted = keywords(words).filter((word) => word.length > 2);
  const scored = (await repository.files(commit))
    .filter((path) => isTestFile(path) && CODE.test(path))
    .map((path) => ({ path, score: wanted.filter((word) => path.toLowerCase().includes(word)).length }));
  const samples = [];
  for (const { path } of scored.sort((a, b) => b.score - a.score).slice(0, SAMPLES)) {
    samples.push({ path, text: cutEnd((await repository.readFile(commit, path)) ?? '', MAX_SAMPLE) });
  }
  return samples;
}
