import { expect, test } from 'vitest';
import { doctor } from '../../src/cli/doctor.ts';
import { CONFIG, OF_GITHUB, onGitLab } from '../cli/on-gitlab.ts';
import { Screen } from './clone.ts';

const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const MAINTAINERS = { push: 'maintainer', merge: 'maintainer' };

test('each problem with the token or the project gets one line, and a sound project gets none', async () => {
  const { gitlab, clone, inProcess, otherHost, writes } = await onGitLab();
  const checkout = clone();
  const usual = { ...gitlab.settings };

  async function problems(environment = {}, settings = {}) {
    Object.assign(gitlab.settings, usual, settings);
    const screen = new Screen();
    await doctor(screen, {
      ...inProcess(checkout.root, { ...environment, ANTHROPIC_API_KEY: '' }),
      only: 'settings',
      json: true,
    });
    const lines = screen.object.lines.map(({ state, topic, message, mend }) => `${state} ${topic}: ${message} ${mend}`);
    expect(lines.filter((line) => OF_GITHUB.test(line))).toEqual([]);
    return lines.filter((line) => !/^ok |^fault key:/.test(line));
  }
  const as = (user: string, options = {}) => ({ GITLAB_TOKEN: gitlab.token(user, options) });
  const protecting = (rule) => ({ protectedBranches: { main: MAINTAINERS, 'fix/*': rule } });
  const withPushRule = (rule) => ({
    tier: 'premium',
    pushRule: { branch_name_regex: '', reject_unsigned_commits: null, ...rule },
  });
  const UNREAD = /^unknown branch rules: Only a Maintainer's token/;

  const cases = [
    [{}, {}, []],
    [{}, withPushRule({ branch_name_regex: '^(fix|feat)/' }), []],
    [{ GITLAB_TOKEN: '' }, {}, [/^unknown GitLab: There is no GitLab token\..* Set GITLAB_TOKEN/]],
    [as('maintainer', { expiresAt: inDays(-1) }), {}, [/^fault GitLab: GitLab refused the token/]],
    [otherHost, {}, [/^fault GitLab: .*set GITLAB_HOST=127\.0\.0\.1/]],
    [as('maintainer', { scopes: ['read_api'] }), {}, [/^fault token: Its scopes \(read_api\) lack `api`/]],
    [as('maintainer', { expiresAt: inDays(3) }), {}, [/^warning token: It expires in 3 days/]],
    [as('developer'), {}, [UNREAD]],
    [as('reporter'), {}, [/^fault role: reporter has the Reporter role, and so cannot push/, UNREAD]],
    [{}, { protectedBranches: {} }, [/^warning protection: `main` is not protected/]],
    [{}, protecting({ push: 'none', merge: 'maintainer' }), [/^fault branch rules: .* may not push/]],
    [{}, protecting(MAINTAINERS), [/^warning branch rules: .* protected variables/]],
    [{}, withPushRule({ branch_name_regex: '^JIRA-' }), [/^fault branch rules: .*`patterns.branch`/]],
    [{}, withPushRule({ reject_unsigned_commits: true }), [/^fault signing: /]],
    [{}, { archived: true }, [/^fault merge requests: The project is archived/]],
    [{}, { mergeRequestsEnabled: false }, [/^fault merge requests: They are turned off/]],
    [{}, { ciConfigPath: 'ci/absent.yml' }, [/^warning CI: `main` has no ci\/absent\.yml/]],
    [{}, { ciConfigPath: 'ci.yml@acme/templates' }, []],
  ];
  for (const [environment, settings, expected] of cases)
    expect.soft(await problems(environment, settings)).toEqual(expected.map((line) => expect.stringMatching(line)));

  checkout.write({ [CONFIG]: 'ci: { starts: ready }\n' });
  expect(await problems()).toEqual([
    expect.stringContaining('`main` on GitLab does not have `.gitlab/fix-issue.yml` as it is here'),
    expect.stringContaining('ready starts no pipeline'),
  ]);
  expect(writes()).toEqual([]);
});
