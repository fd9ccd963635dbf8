import { isTestFile } from '../../core/checks/test-files.js';
import { cutEnd } from '../../text/cut.js';
import { keywords } from '../../text/keywords.js';
import type { Repository } from '../../workspace/git/repository.js';

const SAMPLE_COUNT = 2;
const MAX_SAMPLE = 3000;
const CODE_FILE =
  /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|swift|cs|php|c|cc|cpp|exs|dart|lua|hs|clj|jl|r|t|sh|bats)$/i;

/** Reads the start of the test files whose paths best match the issue, to show the model how tests are written here. */
export async function readTestSamples(
  repository: Repository,
  commit: string,
  issueText: string,
): Promise<{ path: string; text: string }[]> {
  const wanted = keywords(issueText).filter((word) => word.length > 2);
  const scored = (await repository.listFiles(commit))
    .filter((path) => isTestFile(path) && CODE_FILE.test(path))
    .map((path) => ({ path, score: wanted.filter((word) => path.toLowerCase().includes(word)).length }));
  const samples = [];
  for (const { path } of scored.sort((a, b) => b.score - a.score).slice(0, SAMPLE_COUNT)) {
    samples.push({ path, text: cutEnd((await repository.readFile(commit, path)) ?? '', MAX_SAMPLE) });
  }
  return samples;
}
