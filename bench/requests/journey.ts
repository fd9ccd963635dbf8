// One issue from its label to a ready pull request, while CI takes ten minutes.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LoggedRequest } from '../../test/support/github/index.ts';
import { example } from '../../test/support/scene/index.ts';
import { BRANCH } from '../../test/support/scene/project.ts';
import type { Kit } from '../figure.ts';
import { ENVIRONMENT, requireReady, underAct } from './act.ts';

const MINUTE = 60_000;
/** The minute after the push at which each of CI's jobs ends. */
const CI_JOBS = { lint: 2, build: 6, test: 10 };
const PRELOADS = ['../../test/support/act/join-job.mjs', './skip-waits.mjs'].map((path) => import.meta.resolve(path));

export interface Way {
  gate: 'environment' | 'comment';
  /** Whether the caller listens for the end of CI. If not, `finalize` polls. */
  wakes: boolean;
  /** CI starts only after our run has ended, as it does without a push token. */
  held?: boolean;
  /** A second CI workflow, whose end after five minutes wakes us too early. */
  secondWorkflow?: boolean;
}

export interface Journey {
  requests: LoggedRequest[];
  /** The runs that CI's events started, and those that they dispatched. */
  wakeUps: number[];
}

const ciAt = (minutes: number) =>
  Object.entries(CI_JOBS).map(([name, end]) => (minutes >= end ? { name, conclusion: 'success' } : { name }));

export function travel(kit: Kit, { gate, wakes, held, secondWorkflow }: Way): Promise<Journey> {
  const clockFile = join(mkdtempSync(join(kit.scratch, 'clock-')), 'skipped');
  writeFileSync(clockFile, '0');
  const skipped = () => Number(readFileSync(clockFile, 'utf8'));
  const env = { SKIPPED_TIME_FILE: clockFile, NODE_OPTIONS: PRELOADS.map((url) => `--import=${url}`).join(' ') };
  const caller = example('fix-issue.yml').replace('[CI]', wakes ? '[CI, Docs]' : '[Other]');
  // Undefined leaves the product's own default in place of the tests'.
  const config = { transcripts: undefined, ci: { wait: undefined, grace: undefined } };

  return underAct(kit, { caller, config, settings: { mergeableDelay: 1 } }, async (scene, deliver) => {
    const { github } = scene;
    // `fix-issue init` has made it.
    github.labels.push({ id: 1, name: 'ready-for-merge', color: '0e8a16', description: null });
    github.requireChecks(['test'], { by: 'ruleset' });
    if (gate === 'environment') github.setEnvironment('fix-issue', ENVIRONMENT);
    github.setCi(held ? 'held' : ciAt(0));
    let isHeld = held;

    let pushedAt: number | undefined;
    let second: number | undefined;
    let shown = JSON.stringify(ciAt(0));
    const minutes = () => (pushedAt === undefined ? 0 : (Date.now() + skipped() - pushedAt) / MINUTE);
    const moveCi = () => {
      if (isHeld) return;
      if (pushedAt === undefined && github.pulls.length > 0) {
        pushedAt = Date.now() + skipped();
        const docs = { name: 'Docs', path: '.github/workflows/docs.yml', event: 'pull_request', branch: BRANCH };
        if (secondWorkflow) second = github.startRun(docs).id;
      }
      const jobs = ciAt(minutes());
      if (JSON.stringify(jobs) !== shown) github.updateCi(BRANCH, jobs);
      shown = JSON.stringify(jobs);
    };
    github.beforeRequest(moveCi);
    const wakeUps: number[] = [];
    async function wakeAt(minute: number, run: number, end = () => {}): Promise<void> {
      assert.equal(scene.ledger().work.outcome, 'awaiting-ci', scene.status());
      writeFileSync(clockFile, `${skipped() + Math.ceil((minute - minutes()) * MINUTE)}`);
      moveCi();
      end();
      wakeUps.push(...(await deliver(github.workflowRunEvent(run), { env })).map(({ runId }) => runId));
    }

    await deliver(scene.label(), { env });
    if (gate === 'comment') await deliver(scene.say('/fix-issue approve'), { env });
    if (held) {
      assert.equal(scene.ledger().work.ci?.state, 'held');
      isHeld = false;
      moveCi();
    }
    const docs = second;
    if (docs) await wakeAt(5, docs, () => github.finishRun(docs, 'success', [{ name: 'docs', conclusion: 'success' }]));
    if (wakes) await wakeAt(CI_JOBS.test, github.ciRun(BRANCH)?.id ?? 0);

    requireReady(scene);
    assert.equal(scene.ledger().work.approval?.evidence.kind, gate);
    assert.ok(minutes() >= CI_JOBS.test && github.reviews.length === 1 && github.artifacts.length > 0);
    return { requests: github.requests, wakeUps };
  });
}
