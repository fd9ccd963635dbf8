// From the label, through the comment gate, to a ready pull request, on an issue with a long discussion.
import assert from 'node:assert/strict';
import type { Figure, Kit } from '../figure.ts';
import { growthOf } from '../scale/growth.ts';
import { withSite } from '../scale/site.ts';
import { deliver } from '../scale/steps.ts';
import { fixing, oneFalseAlarm } from '../scale/work.ts';

const USERS = ['stranger', 'triager', 'maintainer'];

/** About a kilobyte of the Markdown that people write: a quotation, prose, a list and a stack. */
function remark(number: number): string {
  const frame = (_: unknown, at: number) => `    at step${at} (/app/lib/report${number}.js:${at + 10}:5)`;
  return [
    `> The mean of \`[1, 3]\` is 4\n\nSighting ${number}: we get this in the **weekly report** too.`,
    'It began when we moved to the new release, and goes away when we go back to the old one. '.repeat(4),
    `- Node 2${number % 5}\n- [our settings](https://example.com/settings/${number})\n- [ ] tried a clean install`,
    `\`\`\`\nRangeError: the mean is above the maximum\n${Array.from({ length: 8 }, frame).join('\n')}\n\`\`\``,
  ].join('\n\n');
}

export function measure(kit: Kit): Promise<Figure[]> {
  const options = { config: { approval: 'comment' }, script: { implement: fixing(), ...oneFalseAlarm() } };
  const run = (count: number) =>
    withSite(kit, options, async (site) => {
      const { github } = site;
      const issue = site.openIssue();
      for (let number = 1; number <= count; number++) {
        github.comment(issue, remark(number), { user: USERS[number % USERS.length] });
      }
      const planning = await deliver(site, site.label(issue));
      const rest = await deliver(site, github.comment(issue, '/fix-issue approve', { user: 'maintainer' }));
      site.requireReady(issue);
      for (const number of [1, count])
        assert.match(site.asked('plan')[0]?.briefing ?? '', RegExp(`Sighting ${number}:`));
      return [...planning, ...rest];
    });
  return growthOf(kit, { unit: 'comments', usual: 100, run });
}
