import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { BRANCH, call, commit, done, FIXED } from '../support/scene/project.ts';
import { killableProject, processesUnder } from './killed-runs.ts';

test.runIf(process.platform === 'linux')(
  "the next run ends a killed run's sandbox relay, and has its commit",
  async () => {
    const wait = call('shell', { command: 'mkdir -p "$TMPDIR/a/b"; chmod 500 "$TMPDIR/a"; exec sleep 600' });
    const project = await killableProject(
      { implement: ({ conversation }) => (conversation === 0 ? [...commit({ 'mean.js': FIXED }), wait] : done()) },
      { '.github/fix-issue.yml': 'review: none\n' },
    );
    const running = (program: RegExp) => processesUnder(project.temporary).some((words) => program.test(words));
    const run = project.begin(['--approve']);
    await vi.waitUntil(() => running(/^sleep 600/), { timeout: 100_000 });
    run.child.kill('SIGKILL');
    await run.ended;
    expect(running(/^\S*socat UNIX-LISTEN/)).toBe(true);
    expect(readdirSync(project.temporary)).not.toEqual([]);

    const resumed = await project.begin(['--approve']).ended;
    expect(resumed.code, resumed.said).toBe(0);
    expect(project.git('show', `${BRANCH}:mean.js`)).toBe(FIXED.trim());
    project.expectNothingLeft();
  },
);
