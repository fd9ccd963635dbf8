import { execFileSync } from 'node:child_process';
import type { Nodes } from 'mdast';
import { expect, test } from 'vitest';
import { descendants, parseMarkdown } from '../../src/text/markdown.ts';
import * as hostile from '../containment/hostile-words.ts';
import { errorsOf, expectReady, jobsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import { example, KEY, setScene } from '../support/scene/index.ts';
import { BRANCH, FIXED, ISSUE } from '../support/scene/project.ts';

const OUR_HTML = /<!-- \/?fix-(issue|bug)[^>]*-->|<\/?(details|sub)>|<summary>[^<]*<\/summary>/g;
const ACTS_AS_RAW_TEXT = /fix(es|:) +#77|<!-- forged|^\/fix-issue|\[skip ci\]|[^\P{Cc}\n\t]/mu;

/** What GitHub would do something about when it shows this Markdown. */
function activeParts(markdown: string): Nodes[] {
  return [...descendants(parseMarkdown(markdown))].filter(
    (node) =>
      node.type === 'image' ||
      (node.type === 'html' && node.value.replace(OUR_HTML, '').trim() !== '') ||
      (node.type === 'text' && node.value.includes('@victim')),
  );
}

test('hostile words stay text wherever the root action writes them, and its setup gets `setup-env`', async () => {
  const scene = await setScene({
    caller: `${example('single-job.yml')}          setup-env: \${{ secrets.SETUP_ENV }}\n`,
    config: { ...hostile.CONFIG, approval: 'none' },
    files: hostile.FILES,
    issue: { body: `${ISSUE.body}\n- ${hostile.SHORT}\n\n## Logs\n\n${hostile.LONG}` },
    script: { ...hostile.SCRIPT },
  });
  const { github } = scene;
  const secrets = { ANTHROPIC_API_KEY: KEY, SETUP_ENV: `INDEX_TOKEN=${hostile.INDEX_TOKEN}` };
  const run = await runOnce(scene, scene.label(), { secrets });
  expect(jobsOf(run), run.log).toBe('fix-issue');
  expectReady(scene);

  const pull = github.pull(2);
  const { report } = outputsOf(run, 'run') ?? {};
  const reviews = [...github.reviews, ...github.threads.flatMap(({ comments }) => comments)];
  const pages = [...[...github.comments, pull, ...reviews].map(({ body }) => body), run.summaries['fix-issue'], report];
  expect(pages.filter((page) => page?.includes('victim')).length).toBeGreaterThanOrEqual(8);
  for (const page of pages as string[]) {
    expect(activeParts(page)).toEqual([]);
    expect(page.replace(/^<!-- fix-issue:ledger .*/, '')).not.toMatch(ACTS_AS_RAW_TEXT);
    hostile.expectNoSecret(page);
  }

  const commits = execFileSync('git', ['-C', github.git.path, 'log', '--format=%B', `main..${BRANCH}`]).toString();
  for (const text of [commits, pull.title])
    expect(text).not.toMatch(new RegExp(`@victim|${ACTS_AS_RAW_TEXT.source}`, 'mu'));
  expect(commits).toContain('victim');
  hostile.expectNoSecret(commits + JSON.stringify(scene.asked().map(({ briefing, results }) => [briefing, results])));
  // The other lines are act's own copies of the summary and the outputs.
  const log = run.log.match(/(?<=^\[fix-issue\] ).*/gm)?.join('\n') ?? '';
  expect(log).toMatch(/shell .*## \[forged\]/);
  expect(outputsOf(run, 'run')).not.toHaveProperty('forged');
  for (const text of [log, report as string]) hostile.expectNothingRuns(text);
});

test("a fork's pull request, which gets no key, is told so in one line", async () => {
  const scene = await setScene({ caller: example('review-only.yml') });
  scene.github.commit('topic', { 'mean.js': FIXED });
  const run = await runOnce(scene, scene.github.openPull({ head: 'topic', user: 'stranger' }), { secrets: {} });

  expect(jobsOf(run), run.log).toBe('review!');
  expect(errorsOf(run)).toEqual([
    expect.stringMatching(/There is no model key\..*a fork's pull request gets no secrets/),
  ]);
  expect(run.log).not.toMatch(/\bat .*:\d+:\d+/);
  expect(scene.models.requests).toEqual([]);
});
