import { imageDimensionsFromData } from 'image-dimensions';
import { expect, test } from 'vitest';
import { readingTools } from '../../src/agent/tools/reading.ts';
import { writingTools } from '../../src/agent/tools/writing.ts';
import { Config } from '../../src/core/config/config.ts';
import { Committer } from '../../src/workspace/commits/committer.ts';
import { GIT_ONLY, newRepository, temporaryFolder, workspaceOn } from '../unit/workspace/clone.ts';

const SERVER = `require('node:http').createServer((_, reply) => {
  reply.setHeader('content-type', 'text/html');
  reply.end('<h1>Total</h1><script>document.write(6 * 7)</script>');
}).listen(8123, '127.0.0.1');`;

test("the implementer's tools take a screenshot of a page served in the sandbox, and show it", async () => {
  const checkout = newRepository({ 'server.js': SERVER });
  const head = checkout.git('rev-parse', 'HEAD');
  const workspace = workspaceOn(checkout, { environment: { ...GIT_ONLY, HOME: temporaryFolder() } });
  const options = { head, base: head, config: Config.parse({}), signal: new AbortController().signal };
  await workspace.withSandbox(options, async (runner) => {
    const committer = new Committer(runner.tree, { planned: [], subject: String, signOff: false });
    const tools = [...readingTools(runner.tree, [runner.shell.scratch]), ...writingTools(runner, committer)];
    const use = (name: string, input: object) => tools.find(({ definition }) => definition.name === name).call(input);
    const command = `node server.js & until (: </dev/tcp/127.0.0.1/8123) 2>/dev/null; do sleep 0.1; done
      chromium --headless --no-sandbox --disable-background-networking --disable-component-update \\
        --window-size=640,360 --screenshot="$TMPDIR/page.png" --dump-dom http://localhost:8123/`;
    expect(runner.shell.sandboxed).toBe(true);
    expect(await use('shell', { command, seconds: 120 })).toContain('</script>42');
    const image = await use('read', { path: '$TMPDIR/page.png' });
    expect(imageDimensionsFromData(image.bytes)).toEqual({ type: 'png', width: 640, height: 360 });
    expect(await committer.listUncommitted()).toEqual([]);
  });
});
