// From the label to a ready pull request, where the check and a shell command print a large log. CI then fails with
// one as large, which the judge and the fixer get.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createReadStream, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { call } from '../../test/support/scene/project.ts';
import type { Script } from '../../test/support/scene/script.ts';
import type { Figure, Kit } from '../figure.ts';
import { growthOf } from '../scale/growth.ts';
import { type Site, withSite } from '../scale/site.ts';
import { deliver, type Step } from '../scale/steps.ts';
import { fixing, requireNoToolFailed } from '../scale/work.ts';
import { FAILURE, writeLog } from './output.ts';

/** The test double keeps a log in a string, which cannot be this long. So its redirect leads to a file instead. */
async function serveLog({ github }: Site, file: string): Promise<() => void> {
  const storage = createServer((_request, response) => createReadStream(file).pipe(response));
  await once(storage.listen(0, '127.0.0.1'), 'listening');
  const location = `http://127.0.0.1:${(storage.address() as AddressInfo).port}/`;
  github.afterRequest(({ route, status }) =>
    route.endsWith('/jobs/{job_id}/logs') && status === 302 ? { status, headers: { location } } : undefined,
  );
  return () => storage.close();
}

async function takeToReady(site: Site): Promise<Step[]> {
  const { github } = site;
  github.setCi((sha) => {
    const isFixed = github.readFile('mean.js', sha)?.includes('fixed after');
    return [{ name: 'test', conclusion: isFixed ? 'success' : 'failure' }];
  });
  const issue = site.openIssue();
  const steps = await deliver(site, site.label(issue));
  site.requireReady(issue);
  requireNoToolFailed(site.asked('implement'));
  assert.match(site.asked('implement').at(-1)?.results ?? '', /Time: 612\.4 s/, 'The end of the output was not shown.');
  for (const kind of ['ci', 'fix'] as const) assert.ok(site.asked(kind)[0]?.briefing.includes(FAILURE), kind);
  return steps;
}

export function measure(kit: Kit): Promise<Figure[]> {
  const [printed, stored] = [join(kit.scratch, 'command.log'), join(kit.scratch, 'job.log')];
  const print = `cat '${printed}'`;
  const config = { checks: { test: `${print} && node test.js` }, allow: { paths: [printed] } };
  const turns = fixing([call('shell', { command: print })]);
  const script: Script = {
    implement({ turn, results }) {
      const [, path] = /the whole output is in ([^\]]+)/.exec(results) ?? [];
      return [...(path ? [call('read', { path, from: 100_000 })] : []), ...(turns[turn] ?? [])];
    },
  };
  function run(megabytes: number) {
    writeLog(printed, megabytes * 1e6, 'command');
    writeLog(stored, megabytes * 1e6, 'job');
    return withSite(kit, { config, script }, async (site) => {
      const close = await serveLog(site, stored);
      return takeToReady(site).finally(() => {
        close();
        for (const file of [printed, stored]) rmSync(file);
      });
    });
  }
  return growthOf(kit, { unit: 'MB of log', usual: 50, run });
}
