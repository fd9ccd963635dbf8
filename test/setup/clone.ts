// A clone of a repository on the GitHub test double, with `init` and `doctor` run on it in this process.
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { doctor } from '../../src/cli/doctor.ts';
import { type InitRequest, init } from '../../src/cli/init/index.ts';
import { Terminal } from '../../src/cli/terminal/index.ts';
import type { DoctorLine, DoctorPart } from '../../src/features/doctor/line.ts';
import { type GitHubOptions, startGitHub } from '../support/github/index.ts';
import { startMessages } from '../support/messages/index.ts';
import { KEY } from '../support/scene/index.ts';
import { checkoutAt, GIT_ONLY, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';

/** Takes down what is shown, and answers from a list. */
export class Screen extends Terminal {
  text = '';
  // biome-ignore lint/suspicious/noExplicitAny: it is what `--json` prints
  object: any;
  questions: string[] = [];

  constructor(private readonly answers: string[] = []) {
    super({}, true);
  }
  override show(markdown: string) {
    this.text += `${markdown}\n`;
  }
  override line() {}
  override print(value: unknown) {
    this.object = value;
  }
  override async ask(question: string) {
    this.questions.push(question);
    return this.answers.shift();
  }
}

export async function cloneOf({ unavailable, ...options }: GitHubOptions & { unavailable?: string[] }) {
  const github = await startGitHub(options);
  const models = await startMessages({ key: KEY, answer: () => [{ tool: 'submit', input: {} }], unavailable });
  onTestFinished(async () => {
    await Promise.all([github.close(), models.close()]);
    expect([...github.violations, ...models.violations]).toEqual([]);
  });
  github.release('acme/fix-issue', 'v1', { '.github/workflows/fix-issue.yml': '', 'action.yml': '' });
  const clone = checkoutAt(temporaryFolder());
  execFileSync('git', ['clone', '--quiet', '--template=', github.git.path, clone.root], { env: GIT_ONLY });
  clone.git('remote', 'set-url', 'origin', `${github.serverUrl}/octo/demo`);
  const environment: NodeJS.ProcessEnv = {
    ...GIT_ONLY,
    ...github.env,
    HOME: temporaryFolder(),
    GH_TOKEN: github.userToken(),
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: models.url,
  };
  const request = { cwd: clone.root, product: PRODUCT, environment, json: true };

  return {
    github,
    clone,
    environment,
    writes: () => github.requests.filter(({ write }) => write).map(({ route }) => route),
    async init(flags: Partial<InitRequest> = { yes: true }, answers: string[] = []) {
      const screen = new Screen(answers);
      const code = await init(screen, { ...request, source: 'acme/fix-issue', ...flags });
      return { code, text: screen.text, questions: screen.questions, ...screen.object };
    },
    async doctor(only?: DoctorPart) {
      const screen = new Screen();
      const code = await doctor(screen, { ...request, only });
      return { code, lines: screen.object.lines as DoctorLine[] };
    },
  };
}
