// Plays the demo against the GitHub test double, and draws what it posts for the README.
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { ISSUE } from '../../src/cli/demo/script.ts';
import { SCRIPTED_CONFIG, startScriptedModels } from '../../src/cli/demo/scripted-models.ts';
import { findSandboxProblem } from '../../src/workspace/sandbox/shell.ts';
import { startGitHub } from '../../test/support/github/index.ts';
import { deliver } from '../../test/support/scene/in-process.ts';
import { example, GREEN } from '../../test/support/scene/index.ts';
import { toolsBin } from '../tools.mjs';
import { openBrowser } from './draw.mjs';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const WIDTHS = { desktop: 760, phone: 375 };
/** Without a folder, only what the README shows is drawn. */
const IN_README = { status: 'phone', plan: 'desktop', pull: 'desktop', review: 'desktop' };

async function demoFiles() {
  const folder = join(ROOT, 'examples/demo');
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  const sandbox = (await findSandboxProblem(process.env)) ? 'none' : 'required';
  return {
    ...Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')])),
    '.github/workflows/fix-issue.yml': example('fix-issue.yml'),
    '.github/fix-issue.yml': stringify({ ...SCRIPTED_CONFIG, sandbox, ci: { wait: '0s', grace: '0s' } }),
  };
}

async function playDemo() {
  const github = await startGitHub({ files: await demoFiles() });
  const models = await startScriptedModels();
  try {
    github.setCi(GREEN);
    const [title, ...body] = ISSUE.split('\n');
    const { number } = github.openIssue({ user: 'stranger', title, body: body.join('\n') });
    for (const command of ['/fix-issue', '/fix-issue approve'])
      await deliver({ github, models }, github.comment(number, command, { user: 'maintainer' }));
    const posted = (kind) => github.comments.find((comment) => comment.body.startsWith(`<!-- fix-issue:${kind} `)).body;
    if (github.pulls[0]?.draft !== false) throw new Error(`The demo did not get to ready:\n${posted('ledger')}`);
    const inline = github.threads.map(({ path, line, comments }) => [`On ${path}, line ${line}`, comments[0].body]);
    return {
      status: [['Status comment', posted('ledger')]],
      plan: [['Plan', posted('plan')]],
      pull: [['Pull request', github.pulls[0].body]],
      review: [['Review', github.reviews[0].body], ...inline],
    };
  } finally {
    models.close();
    await github.close();
  }
}

process.env.PATH = [toolsBin, process.env.PATH].join(delimiter);
const [elsewhere] = process.argv.slice(2);
const folder = elsewhere ?? join(ROOT, 'docs/pictures');
mkdirSync(folder, { recursive: true });
const browser = await openBrowser();
try {
  for (const [name, posts] of Object.entries(await playDemo())) {
    const comments = posts.map(([caption, markdown]) => [`${caption} · demo, with scripted replies`, markdown]);
    for (const size of elsewhere ? Object.keys(WIDTHS) : [IN_README[name]]) {
      const path = join(folder, elsewhere ? `${name}-${size}.png` : `${name}.png`);
      await browser.draw(path, { width: WIDTHS[size], comments });
      console.log(path);
    }
  }
} finally {
  await browser.close();
}
// The shells from which the test double starts git would keep this process alive.
process.exit(0);
