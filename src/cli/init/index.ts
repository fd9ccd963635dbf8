import { mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { CONFIG_PATHS } from '../../core/config/config.js';
import { Stop, stopLine, stopRecord } from '../../core/stop.js';
import { GITHUB_WORDING } from '../../core/wording.js';
import { lateFailureLines } from '../../features/doctor/caller.js';
import { ciLines } from '../../features/doctor/ci.js';
import { isFault } from '../../features/doctor/line.js';
import { ProjectFiles } from '../../features/doctor/project-files.js';
import { lineText } from '../../features/doctor/render.js';
import { ALLOW_PULLS } from '../../features/doctor/repository.js';
import { describeWorkflowRoles, neededSecrets } from '../../features/doctor/secrets.js';
import { sourceLines } from '../../features/doctor/source.js';
import { hasPushCredential, typicalPullBranches } from '../../forge/github/caller-workflow.js';
import { blocks, bullets } from '../../render/markdown.js';
import { withLifetime } from '../../stages/lifetime.js';
import { codeBlock, codeSpan, inline, logText } from '../../text/escape.js';
import { contains, toRealPath } from '../../workspace/sandbox/paths.js';
import { type ContextOptions, readContext, requireClone } from '../project/context.js';
import { connectToGitHub, findDefaultBranch, type GitHubAccess } from '../project/github-access.js';
import type { Terminal } from '../terminal/index.js';
import { makeGate, makeLabels } from './on-github.js';
import { type Proposal, propose } from './proposal.js';
import { tryChecks } from './try-checks.js';

const MAX_REVIEWERS = 6;

export interface InitRequest extends ContextOptions {
  product: string;
  yes?: boolean;
  source?: string;
  reviewer?: string[];
  json?: boolean;
}

function write(root: string, files: Proposal['files']): void {
  const outside = files.find(({ path }) => !contains(root, toRealPath(join(root, path))));
  if (outside)
    throw new Stop('usage', `${outside.path} leads out of the repository.`, 'Replace the link with a folder.');
  for (const { path, text } of files) {
    try {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text, { flag: 'wx' });
    } catch (error) {
      const cause = `${path} could not be written (${(error as NodeJS.ErrnoException).code}).`;
      throw new Stop('usage', cause, 'Clear the way and run this again, which keeps what was written.');
    }
  }
}

/** What only the user can do. A setting that lets workflows approve pull requests is theirs to turn on. */
async function settingsLeft(
  { caller, config }: Proposal,
  access: GitHubAccess | undefined,
  stored: string[] | undefined,
): Promise<string[]> {
  const secrets = neededSecrets(caller, config, stored).filter((name) => !stored?.includes(name));
  const mayOpen = hasPushCredential(caller) || (await access?.administration.actionsMayOpenPulls());
  return [
    ...secrets.map((name) => `Store the secret \`${name}\`: \`gh secret set ${name}\`.`),
    ...(mayOpen ? [] : [`${ALLOW_PULLS}.`]),
  ];
}

/** Sets a repository up. It adds only what is missing, so a second run changes nothing. Returns the exit code. */
export async function init(terminal: Terminal, request: InitRequest): Promise<number> {
  const reviewers = [...new Set(request.reviewer?.map((login) => login.replace(/^@/, '')))];
  if (reviewers.length > MAX_REVIEWERS || reviewers.some((login) => !/^\w[\w-]*$/.test(login)))
    throw new Stop(
      'usage',
      `\`--reviewer\` takes at most ${MAX_REVIEWERS} logins.`,
      'Add teams under Settings, Environments.',
    );
  return withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    const where = await readContext({ ...request, waiting: { signal, note: terminal.progress.warn } });
    const files = new ProjectFiles(requireClone(where).folder);
    const reached = await connectToGitHub(where);
    const access = reached instanceof Stop ? undefined : reached;
    const defaultBranch = await findDefaultBranch(where, reached);
    const findCommit = access?.administration.findCommit;
    const proposal = await propose(files, {
      product: request.product,
      source: request.source,
      defaultBranch,
      findCommit,
      environment: request.environment,
    });

    async function agrees(question: string): Promise<boolean> {
      while (!request.yes) {
        const answer = await terminal.ask(`${logText(question)} [Y/n] `, signal);
        if (answer === undefined || /^no?$/i.test(answer)) return false;
        if (/^(y|yes|)$/i.test(answer)) break;
      }
      return true;
    }

    if (proposal.files.length > 0) {
      const found = proposal.found.length > 0 && blocks('**Found**', bullets(proposal.found.map(inline)));
      const shown = proposal.files.map(({ path, text }) => blocks(codeSpan(path), codeBlock(text, 'yaml')));
      const leftOut = proposal.leftOut.length > 0 && blocks('**Left out**', bullets(proposal.leftOut.map(inline)));
      terminal.show(blocks(found, leftOut, ...shown));
      if (!(await agrees('Write these files?')))
        throw new Stop('gate', 'Nothing was written.', 'Answer `y`, or pass `--yes` to skip the questions.');
      write(files.root, proposal.files);
    }

    const canTry =
      !request.yes && proposal.config.checks && proposal.files.some(({ path }) => path === CONFIG_PATHS[0]);
    const problems: string[] = [];
    if (canTry && (await agrees('Run the setup and the checks in the sandbox now?'))) {
      const trial = await tryChecks(terminal, request, { clone: files.root, folder, signal, defaultBranch });
      writeFileSync(join(files.root, CONFIG_PATHS[0]), proposal.configTextAfter(trial.passed));
      problems.push(...trial.problems);
    }

    const terms = { access, reviewers, agrees };
    const outcomes = [await makeLabels(proposal, terms), await makeGate(proposal, terms)];
    const wordsFor = (...states: string[]): string[] =>
      outcomes.flatMap(({ state, words }) => (states.includes(state) ? words : []));
    const { caller, config } = proposal;
    const written = proposal.files.map(({ path }) => path);
    const stored = await access?.administration.listSecretNames();
    const left = [
      ...proposal.notes,
      ...problems,
      ...(await sourceLines(access?.administration, caller)).filter(({ state }) => state !== 'ok').map(lineText),
      ...lateFailureLines(caller, config).map(lineText),
      ...ciLines({ files, caller, config, proposal: typicalPullBranches(config, defaultBranch) })
        .filter(isFault)
        .map(lineText),
      ...(await settingsLeft(proposal, access, stored)),
      ...wordsFor('left'),
      ...(written.length > 0 ? [`Commit the new files, and push or merge them to \`${defaultBranch}\`.`] : []),
    ];
    const done = [
      ...written.map((path) => `Wrote \`${path}\`.`),
      ...proposal.kept.map((path) => `Kept \`${path}\` as it is.`),
      ...wordsFor('made', 'fine'),
      describeWorkflowRoles(caller, config, stored),
      ...(reached instanceof Stop
        ? [`Nothing was done on GitHub. ${stopLine(stopRecord(reached), GITHUB_WORDING)}`]
        : []),
    ];
    const next = 'Then run `fix-issue doctor` to test the setup, and comment `/fix-issue` on an issue to start.';
    const steps = left.map((step, index) => `${index + 1}. ${inline(step)}`).join('\n');
    terminal.show(blocks(bullets(done.map(inline)), steps && blocks('**Left for you**', steps), next));
    if (request.json)
      terminal.print({
        written,
        kept: proposal.kept,
        leftOut: proposal.leftOut,
        created: wordsFor('made'),
        left,
        error: null,
      });
    // A token that was given and refused is a mistake, though the files did not need it.
    return reached instanceof Stop && reached.reason !== 'gate' ? 1 : 0;
  });
}
