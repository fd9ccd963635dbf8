import { expect, test } from 'vitest';
import { errorsOf, jobsOf, runOnce, setupAction } from '../support/act/scene.ts';
import { example, KEY, setScene } from '../support/scene/index.ts';

test('a dispatch with `doctor` tries the settings and, in a job of its own, the checks, and starts no work', async () => {
  const scene = await setScene({
    caller: `${example('fix-issue.yml').replace('OWNER', 'acme')}      push-token: \${{ secrets.PUSH }}\n`,
    config: { ci: 'none', sandbox: 'required', checks: { good: 'test -f mean.js', bad: 'echo 2 is not 3; false' } },
    files: setupAction('exit 1'),
  });
  const { github } = scene;
  const secrets = { ANTHROPIC_API_KEY: KEY, PUSH: github.userToken('maintainer') };
  const run = await runOnce(scene, github.dispatch({ doctor: 'true' }), { secrets });
  expect(jobsOf(run), run.log).toBe('doctor doctor-checks!');
  for (const line of [
    '✓ model judge',
    '✓ secrets: GitHub accepts',
    '? signing',
    '✓ sandbox',
    '✓ check good',
    '2 is not 3',
  ])
    expect(run.log).toContain(line);
  expect(errorsOf(run).join('\n')).toMatch(/✗ setup action.*\n.*✗ check bad.*\n.*2 faults to fix/);
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
  const used = [...github.usedScopes].filter((scope) => scope.startsWith('doctor-checks'));
  expect(used.sort()).toEqual(['doctor-checks contents:read', 'doctor-checks metadata:read']);
});
