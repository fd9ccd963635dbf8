// Details of a workflow's scripts and matrix that decide whether the proposed commands can run.
import { expect, test } from 'vitest';
import { ci, proposalFor, running, scripts, withJobs } from './proposal-for.ts';

const python = { uses: 'actions/setup-python@v6', with: { 'python-version': '<<matrix.python>>' } };
const withRetry =
  'if [ "<<runner.os>>" = Linux ]; then\n  again() { "$@" || "$@"; }\n  sudo apt-get update\n  again sudo apt-get install -y zsh\nfi';
const addsSource = 'sudo add-apt-repository "deb https://example.com/apt $UBUNTU_CODENAME main"';
const uploadsBuild = { steps: [{ run: 'npm ci' }, { uses: 'actions/upload-artifact@v4' }] };
const testsBuild = {
  needs: 'native',
  steps: [{ uses: 'actions/download-artifact@v4' }, { run: './unpack' }, { run: 'npx mocha' }],
};

test.each<[string, Record<string, string>, { tools?: string[]; commands: string[]; leftOut?: RegExp }]>([
  [
    'only cs2pr is cut from a command, and not what follows it',
    ci(running('phpunit', '(phpcs --report=checkstyle | cs2pr --colorize) || phpcs')),
    { commands: ['test: phpunit', 'lint: { (phpcs --report=checkstyle) || phpcs; }'] },
  ],
  [
    'a script that defines a function under a condition stays whole',
    ci(running(withRetry, 'make test')),
    { tools: [withRetry.replace('<<runner.os>>', 'Linux')], commands: ['test: make test'] },
  ],
  [
    "a system file that a script sources stays with the script's installs",
    ci(running(`. /etc/os-release\n${addsSource}`, 'make test')),
    { tools: [`. /etc/os-release\n${addsSource}`], commands: ['test: make test'] },
  ],
  [
    "a value reaches later steps through a script's own variable, unless it is computed",
    ci(running('a="fast"\nb=$(date)\necho "MODE=$a" >> $GITHUB_ENV\necho "DAY=$b" >> $GITHUB_ENV', 'make test')),
    { commands: ['test: MODE=fast make test'] },
  ],
  [
    "a Taskfile's tasks are known by what they run, and by what they install",
    {
      'Taskfile.yml':
        'tasks:\n  all: { deps: [runner], cmds: [{ cmd: gotestsum }] }\n  runner: { cmds: [go install example.com/gotestsum@v1] }',
      ...ci(running('task all')),
    },
    { commands: ['test: export PATH="$PATH:$(go env GOPATH)/bin" && task all'] },
  ],
  [
    'a leg that names test files is not the ordinary one',
    ci({
      strategy: { matrix: { include: [{ args: 'spec/io_spec.rb' }, { args: '--order rand' }] } },
      ...running('rspec <<matrix.args>>'),
    }),
    { commands: ['test: rspec --order rand'] },
  ],
  [
    'a leg named `type` is a check of its own, and mypyc is not mypy',
    ci({
      strategy: {
        matrix: {
          include: [
            { python: '3.12', env: 'py' },
            { python: '3.13', env: 'py', compiled: true },
            { python: '3.12', env: 'type' },
          ],
        },
      },
      steps: [python, { if: 'matrix.compiled', run: 'mypyc src' }, { run: 'tox -e <<matrix.env>>' }],
    }),
    { tools: ['actions/setup-python 3.12', 'pipx install tox'], commands: ['test: tox -e py', 'types: tox -e type'] },
  ],
  [
    'a check is left out after an edit of the sources, or after a command that is left out',
    withJobs({
      test: running('make test'),
      lint: running('sed s/a/b/ -i page.xml\nxmllint page.xml'),
      analysis: { steps: [{ name: 'Static analysis', run: 'scan <<github.sha>>\nrmdir findings' }] },
    }),
    { commands: ['test: make test'], leftOut: /edit of the sources.*`rmdir findings` follows a command that is left/s },
  ],
  [
    "the usual tests replace those that need another job's files, even if a small test can be followed",
    {
      'package-lock.json': '{}',
      'package.json': scripts({ test: 'mocha', 'test:exports': 'node exports.js' }),
      ...withJobs({ native: uploadsBuild, test: testsBuild, extras: running('npm ci', 'npm run test:exports') }),
    },
    { commands: ['npm ci', 'test: npm run test'] },
  ],
])('%s', async (_title, files, { tools, commands, leftOut }) => {
  const proposal = await proposalFor(files);
  expect(proposal.commands).toEqual(commands);
  if (tools) expect(proposal.tools).toEqual(tools);
  if (leftOut) expect(proposal.leftOut.join('\n')).toMatch(leftOut);
});
