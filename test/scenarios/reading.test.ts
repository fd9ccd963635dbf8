import { expect, test } from 'vitest';
import { png } from '../support/png.ts';
import { deliver } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { resolveFileHosts } from '../unit/forge/file-hosts.ts';

const CODE = '```xml\n<issue id="a"><!-- kept -->\u200b</issue>\n```';

test('the planner sees what surrounds the issue; a large image fits a small budget, and a damaged one stops nothing', async () => {
  const scene = await setScene({ config: { budget: 2 } });
  const { github, models, number } = scene;
  resolveFileHosts(github);
  const linked = github.openIssue({ title: 'The median too' }).number;
  const shot = png(1500, 1000);
  const links = [github.upload({ content: shot }), github.upload({ name: 'out.txt', content: 'It printed 4.' })];
  github.editIssue(number, { body: `Wie #${linked}.<!-- hidden -->\n\n${CODE}\n\n![Bild](${links[0]})` });
  github.comment(number, `${links[1]} ![](https://images.example.test/a.png)`, { user: 'stranger' });
  await deliver(scene, scene.label());

  const [first] = scene.asked('plan');
  for (const words of [CODE, 'Title: The median too', 'It printed 4.', 'a.png is not an attachment on GitHub'])
    expect(first?.briefing).toContain(words);
  expect(first?.briefing).not.toContain('hidden');
  expect(JSON.stringify(first?.body.system)).toContain("the language of the issue author's own sentences");
  expect(JSON.stringify(first?.body.messages).includes(shot.toString('base64'))).toBe(true);
  expect(scene.marked('fix-issue:plan')).toHaveLength(1);

  github.comment(number, `![](${github.upload({ content: png(40, 40).subarray(0, 60) })})`, { user: 'stranger' });
  const later = png(30, 30);
  github.comment(number, `![](${github.upload({ content: later })})`, { user: 'stranger' });
  await deliver(scene, scene.say('/fix-issue plan'));
  expect(models.requests.filter(({ status }) => status === 400)).toHaveLength(2);
  const last = scene.asked('plan').at(-1);
  expect(last?.briefing.match(/left out, since the model API refused/g)).toHaveLength(1);
  for (const image of [shot, later])
    expect(JSON.stringify(last?.body.messages).includes(image.toString('base64'))).toBe(true);
  expect(scene.marked('fix-issue:plan')).toHaveLength(2);
});

test('256 KB of hostile Markdown with 1,000 comments is planned from its criteria and its oldest and newest comments', async () => {
  const units = ['[*a', '> - ', '<!--x-->', '`a``', '|-', '[a](', '#7 ', '![]', '\u200b<a ', '[^a]: '];
  const filler = units.map((unit) => unit.repeat(26_000 / Buffer.byteLength(unit))).join('\n\n');
  const body = `## Expected\nIt gives 2.\n## Logs\n${filler}\n\n<!-- hidden -->`.padEnd(255_000, '\n');
  expect(Buffer.byteLength(body)).toBeGreaterThan(256_000);
  const scene = await setScene({ issue: { body } });
  for (let n = 1; n <= 1000; n++) {
    const remark = `Remark ${n}. <!-- hidden --> #${n + 10}\n\n${units[n % units.length]?.repeat(150)}`;
    scene.github.comment(scene.number, remark, { user: 'stranger' });
  }
  await deliver(scene, scene.label());

  const briefing = scene.asked('plan')[0]?.briefing ?? '';
  expect(briefing.length).toBeLessThan(200_000);
  expect(briefing).toMatch(/Remark 1\..*\[9\d\d of the 1000 comments left out here\].*Remark 1000\./s);
  expect(briefing).not.toContain('hidden');
  expect(briefing).toMatch(/- \d+ more like these/);
  expect(scene.marked('fix-issue:plan')[0]?.body).toContain("- It gives 2. → the plan's only task");
});
