// A project with an open issue on the GitLab test double, scripted models, and a maintainer's terminal in this process.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { terminalWording } from '../../../src/cli/terminal/wording.ts';
import type { Services } from '../../../src/context/context.ts';
import type { Command } from '../../../src/core/ledger/command.ts';
import { decodeLedger, opensWithLedger } from '../../../src/core/ledger/format.ts';
import { issueThread } from '../../../src/core/thread.ts';
import { gitlab as connect } from '../../../src/forge/gitlab/index.ts';
import { runPasses, type StageObserver } from '../../../src/stages/runner.ts';
import { Git } from '../../../src/workspace/git/git.ts';
import { folderStore } from '../../../src/workspace/storage/folder-store.ts';
import { JournalFile } from '../../../src/workspace/storage/journal-file.ts';
import { Workspace } from '../../../src/workspace/workspace.ts';
import { type GitLabOptions, startGitLab } from '../gitlab/index.ts';
import { launchGit } from '../launcher.ts';
import { keysFor, startModels } from '../models.ts';
import { skipWaits } from '../skip-waits.ts';
import { KEY } from './index.ts';
import { FILES, ISSUE } from './project.ts';
import { type Kind, playing, type Script } from './script.ts';

const PRODUCT = fileURLToPath(new URL('../../..', import.meta.url));

/** The person at the terminal, whose token it is. */
export const USER = 'developer';

export interface GitLabSceneOptions extends GitLabOptions {
  config?: Record<string, unknown>;
  script?: Script;
  issue?: { title?: string; description?: string; labels?: string[] };
}

interface RunOptions extends Partial<Pick<Command, 'verb' | 'words'>> {
  /** False leaves the question at the gate unanswered. */
  approve?: boolean;
  after?: StageObserver;
  /** Runs `fix-issue triage 1` instead. */
  triage?: boolean;
}

export type GitLabScene = Awaited<ReturnType<typeof setGitLabScene>>;

/** For one test, in which waits pass at once. `close` fails if either test double got something that it must not. */
export async function setGitLabScene({ config, script = {}, issue, ...options }: GitLabSceneOptions = {}) {
  skipWaits();
  const { asked, answer } = playing(script);
  const models = await startModels({ key: KEY, answer });
  const settings = { sandbox: 'none', transcripts: false, review: 'correctness', ci: { grace: '0s' }, ...config };
  const files = {
    ...FILES,
    '.gitlab-ci.yml': 'test:\n  script: node test.js\n',
    '.gitlab/fix-issue.yml': stringify(settings),
    ...options.files,
  };
  const gitlab = await startGitLab({ ...options, files });
  gitlab.setCi([{ name: 'test' }]);
  gitlab.openIssue({ user: 'stranger', title: ISSUE.title, description: ISSUE.body, ...issue });

  const home = gitlab.project.site.folder;
  const clone = join(home, 'clone');
  await new Git(home, process.env, launchGit).run(['clone', '--quiet', '--template=', gitlab.git.path, clone]);
  const token = gitlab.token(USER);
  const progress = { passes: 0, stage: '', warnings: [] as string[] };
  let runs = 0;

  /** One `fix-issue run 1`, with nothing of an earlier one but what is in the clone. */
  async function run({ approve = true, verb = 'continue', words = '', after = () => {}, triage }: RunOptions = {}) {
    const id = `terminal-${++runs}`;
    const folder = mkdtempSync(join(home, 'run-'));
    const state = join(clone, '.git/fix-issue');
    mkdirSync(state, { recursive: true });
    const { forge } = connect({ serverUrl: gitlab.host, project: gitlab.path, token });
    const services: Services = {
      forge,
      workspace: new Workspace({
        clone,
        folder,
        product: PRODUCT,
        remote: { url: `${gitlab.url}.git`, token, user: 'oauth2' },
        identity: { name: USER, email: `${USER}@example.com` },
        inPlace: false,
        hosted: false,
        environment: { ...process.env },
        startGit: launchGit,
      }),
      store: folderStore(join(state, 'store'), id),
      journal: new JournalFile(join(state, 'runs/1')),
      models: { key: KEY, baseUrl: models.url, keyName: 'the key', keys: keysFor(KEY) },
      progress: {
        stage(stage) {
          progress.stage = stage;
          if (stage === 'route') progress.passes++;
        },
        note: () => {},
        warn: (line) => void progress.warnings.push(line),
      },
      mode: {
        kind: 'terminal',
        user: USER,
        overrides: {},
        wording: terminalWording(forge.wording, verb),
        askForApproval: async () => (approve ? { approved: true, words: '' } : undefined),
        askWhereFixGoes: () => assert.fail('No scene on GitLab diagnoses'),
      },
      run: { id, attempt: 1 },
      signal: new AbortController().signal,
    };
    const thread = issueThread(1);
    const command = { verb, words, by: USER, evidence: { kind: 'terminal', run: id, words }, thread } as const;
    const request = { cause: 'command', by: USER, words, comment: null, listening: false } as const;
    return runPasses(services, triage ? { thread, side: { pass: 'intake', request } } : { thread, command }, after);
  }

  let closed: Promise<void> | undefined;
  const close = () => {
    closed ??= Promise.all([gitlab.close(), models.close()]).then(() => {
      assert.deepEqual(
        [...gitlab.violations, ...models.violations, ...gitlab.pushes.filter(({ forced }) => forced)],
        [],
      );
    });
    return closed;
  };
  onTestFinished(close);
  const statusNote = () => gitlab.commentsOn('#1').find(({ body }) => opensWithLedger(body));

  return {
    gitlab,
    script,
    run,
    close,
    /** How many passes have begun, the running stage, and the warnings so far. */
    progress,
    asked: (kind?: Kind) => asked.filter((request) => !kind || request.kind === kind),
    status: () => statusNote()?.body.replace(/^.*\n/, '') ?? '',
    ledger: () => decodeLedger(statusNote()?.body ?? ''),
  };
}
