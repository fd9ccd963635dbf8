import { expect, test } from 'vitest';
import { isOnlyThanks, Proposal, RetroProposals, verifyProposal } from '../../../../src/core/retro/schema.ts';
import { proposal, REMARK } from '../../../support/scene/lessons.ts';

const INCIDENTS = [{ id: 'remark-1', what: 'maintainer', url: null, text: REMARK }];
const check = (more: object) => verifyProposal(Proposal.parse(proposal(more)), INCIDENTS, ['octo/Tools']);
const quoting = (quote: string, id = 'remark-1') => ({ evidence: [{ id, quote }] });

test.each([
  [quoting('always throw a TypeError'), 'word for word'],
  [quoting('We'), 'at least 12'],
  [quoting(REMARK, 'remark-2'), 'no incident'],
  [{ repository: 'octo/other' }, 'Nothing can be filed'],
])('%j is refused', (more, why) => {
  expect(check(more)).toContain(why);
});

test('a quotation may be wrapped, and a repository is named as it is listed', () => {
  expect(check({ ...quoting('throw a\n  RangeError'), repository: 'OCTO/tools' })).toMatchObject({
    repository: 'octo/Tools',
    evidence: [{ what: 'maintainer' }],
  });
});

test('the lines of a commit may be quoted without their signs', () => {
  const commit = {
    id: 'commit-1',
    what: '',
    url: null,
    text: '+## Next\n+\n+- A line',
    commit: { sha: '', parent: '' },
  };
  const quoted = Proposal.parse(proposal(quoting('## Next\n\n- A line', 'commit-1')));
  expect(verifyProposal(quoted, [commit], [])).toMatchObject({ kind: 'convention' });
});

test('there are at most three proposals, and none without evidence', () => {
  const lists = [Array(3).fill(proposal()), Array(4).fill(proposal()), [proposal({ evidence: [] })]];
  expect(lists.map((proposals) => RetroProposals.safeParse({ proposals }).success)).toEqual([true, false, false]);
});

test('thanks are not an incident, but a question or a complaint is', () => {
  const thanks = ['', 'LGTM', 'Thanks a lot @octo! :tada:', '👍', 'Looks good to me, merging.'];
  const complaints = ['Not good', 'It works now?', 'Thanks, but add a test', '这个不对'];
  expect([...thanks, ...complaints].filter(isOnlyThanks)).toEqual(thanks);
});
