// A repository with an open issue on the GitHub test double, scripted models, and a runner's checkout of it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { decodeLedger, opensWithLedger } from '../../src/core/ledger/format.ts';
import { type GitHub, startGitHub } from '../../test/support/github/index.ts';
import { gitEnvironment } from '../../test/support/github/model/bare-repository.ts';
import { startMessages } from '../../test/support/messages/index.ts';
import { FILES, ISSUE } from '../../test/support/scene/project.ts';
import { type Kind, playing, type Script } from '../../test/support/scene/script.ts';
import type { Kit } from '../figure.ts';

export const WORKFLOW = '.github/workflows/fix-issue.yml';
export const KEY = 'dummy-model-key-for-benchmarks';

export interface SiteOptions {
  /** Beside the small project whose bug is fixed. */
  files?: Iterable<[path: string, text: string]>;
  /** Laid over the defaults, less the gate and the waiting for CI. */
  config?: Record<string, unknown>;
  script: Script;
}

export const configFile = (config: SiteOptions['config']) => ({
  '.github/fix-issue.yml': stringify({ approval: 'none', ci: { wait: '0s', grace: '0s' }, ...config }),
});

const git = (cwd: string, args: string[], input?: Buffer) =>
  execFileSync('git', args, { cwd, input, env: gitEnvironment });

function importFiles(github: GitHub, files: Iterable<[string, string]>): void {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = [`commit refs/heads/main\ncommitter Octo <octo@example.com> now\n${data('Add the modules')}`];
  stream.push(`from ${github.head()}\n`);
  for (const [path, text] of files) stream.push(`M 100644 inline ${path}\n${data(text)}`);
  git(github.git.path, ['fast-import', '--quiet', '--date-format=now'], Buffer.from(stream.join('')));
}

async function openSite(kit: Kit, { files = [], config, script }: SiteOptions) {
  const caller = { [WORKFLOW]: readFileSync(join(kit.product, 'examples/fix-issue.yml'), 'utf8') };
  const github = await startGitHub({ files: { ...FILES, ...caller, ...configFile(config) } });
  importFiles(github, files);
  github.setCi([{ name: 'test', conclusion: 'success' }]);
  const { asked, answer } = playing(script);
  const models = await startMessages({ key: KEY, answer });

  const folder = mkdtempSync(join(kit.scratch, 'site-'));
  const [checkout, pristine] = [join(folder, 'checkout'), join(folder, 'pristine.git')];
  git(folder, ['clone', '--quiet', '--depth=1', '--template=', `file://${github.git.path}`, checkout]);
  execFileSync('cp', ['-a', join(checkout, '.git'), pristine]);

  return {
    kit,
    github,
    models,
    folder,
    checkout,
    openIssue: () => github.openIssue({ user: 'stranger', ...ISSUE }).number,
    label: (issue: number) => github.label(issue, 'fix-issue', { user: 'maintainer' }),
    asked: (kind: Kind) => asked.filter((request) => request.kind === kind),

    /** A job starts with none of the objects that earlier ones fetched. The files they have put back themselves. */
    renewCheckout(): void {
      renameSync(join(checkout, '.git/index'), join(pristine, 'index'));
      rmSync(join(checkout, '.git'), { recursive: true });
      execFileSync('cp', ['-a', pristine, join(checkout, '.git')]);
    },

    requireReady(issue: number): void {
      const status = github.commentsOn(issue).find(({ body }) => opensWithLedger(body))?.body ?? '';
      assert.equal(decodeLedger(status)?.work.outcome, 'ready', status);
      assert.equal(github.pulls.at(-1)?.draft, false);
    },
  };
}

export type Site = Awaited<ReturnType<typeof openSite>>;

/** Fails if the product sent either test double something that it must not. */
export async function withSite<T>(kit: Kit, options: SiteOptions, work: (site: Site) => Promise<T>): Promise<T> {
  const site = await openSite(kit, options);
  try {
    const result = await work(site);
    assert.deepEqual([...site.github.violations, ...site.models.violations], []);
    return result;
  } finally {
    await Promise.all([site.github.close(), site.models.close()]);
    execFileSync('rm', ['-rf', site.folder]);
  }
}
