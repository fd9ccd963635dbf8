import { expect, test } from 'vitest';
import { makeMachine } from './machine.js';

test("only root gets pnpm's `unsafe-perm`, before the user's own settings and where npm does not read it", async () => {
  const { write, read, open } = makeMachine();
  const own = 'fetch-retries=5\n//npm.test/:_authToken=dummy-secret\n';
  write('home/.config/pnpm/rc', own);
  const { run } = await open();
  const { output } = await run('env | grep -i _unsafe_perm; cat ~/.config/pnpm/rc');
  const added = process.getuid() === 0 ? 'pnpm_config_unsafe_perm=true\nunsafe-perm=true\n' : '';
  expect(output).toBe(`${added}fetch-retries=5\n; //npm.test/:_authToken=withheld\n`);
  expect(read('home/.config/pnpm/rc')).toBe(own);
});
