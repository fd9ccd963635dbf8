import { tmpdir } from 'node:os';
import { Stop } from '../core/stop.js';
import { type DoctorSite, doctor as runDoctor } from '../features/doctor/index.js';
import { DOCTOR_PARTS, type DoctorLine, type DoctorPart, isFault } from '../features/doctor/line.js';
import { ProjectFiles } from '../features/doctor/project-files.js';
import { doctorVerdict, lineText, MARKS, topicLabel } from '../features/doctor/render.js';
import { withLifetime } from '../stages/lifetime.js';
import type { Remote } from '../workspace/git/repository.js';
import { readSetupEnv } from '../workspace/setup-env/read.js';
import { Workspace } from '../workspace/workspace.js';
import { type ContextOptions, readContext, requireClone } from './project/context.js';
import { connectToGitHub, findDefaultBranch } from './project/github-access.js';
import { connectToGitLab } from './project/gitlab-access.js';
import { readModelAccess } from './project/model-access.js';
import type { Terminal } from './terminal/index.js';

const COLOURS = { ok: 'green', warning: 'yellow', fault: 'red', unknown: 'yellow' } as const;

export interface DoctorRequest extends ContextOptions {
  product: string;
  only?: DoctorPart;
  json?: boolean;
}

function showLine(terminal: Terminal, line: DoctorLine): void {
  terminal.line(`${topicLabel(line)}: ${lineText(line).replace(/\s+/g, ' ')}`, {
    mark: MARKS[line.state],
    colour: COLOURS[line.state],
  });
  if (line.detail) terminal.line(line.detail.trimEnd().replace(/^/gm, '    '));
}

export interface DoctorTarget {
  files: ProjectFiles;
  /** A temporary folder. */
  folder: string;
  signal: AbortSignal;
  site: DoctorSite;
  /** Where the base is fetched from. Without access to the forge, that is the clone itself. */
  remote: Remote;
  defaultBranch: string;
}

/** A workspace that leaves the user's checkout as it is. */
export function workspaceOnClone(
  terminal: Terminal,
  { product, environment }: DoctorRequest,
  { files, folder, remote }: Pick<DoctorTarget, 'files' | 'folder' | 'remote'>,
): Workspace {
  return new Workspace({
    clone: files.root,
    folder,
    product,
    environment,
    remote,
    identity: { name: 'fix-issue', email: 'fix-issue@localhost' },
    inPlace: false,
    hosted: false,
    note: terminal.progress.note,
    setupEnv: readSetupEnv(environment.FIX_ISSUE_SETUP_ENV, 'FIX_ISSUE_SETUP_ENV'),
  });
}

/** Runs `doctor` on a clone, and prints each line as it comes. */
export function runDoctorOnClone(
  terminal: Terminal,
  request: DoctorRequest,
  target: DoctorTarget,
): Promise<DoctorLine[]> {
  const { product, environment, only } = request;
  const { files, signal, site, defaultBranch } = target;
  const doctorContext = {
    product,
    files,
    workspace: workspaceOnClone(terminal, request, target),
    site,
    defaultBranch,
    models: readModelAccess(environment),
    onRunner: false,
    signal,
    show: (line: DoctorLine) => showLine(terminal, line),
    note: terminal.progress.note,
  };
  return runDoctor(doctorContext, only ? [only] : DOCTOR_PARTS);
}

/** `fix-issue doctor`: tests this clone's setup and prints a line for each result. Returns the exit code. */
export function doctor(terminal: Terminal, request: DoctorRequest): Promise<number> {
  return withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    const context = await readContext({ ...request, waiting: { signal, note: terminal.progress.warn } });
    const clone = requireClone(context);
    const files = new ProjectFiles(clone.folder, '.', context.home.configPaths);
    const site =
      (context.remote?.site ?? context.home).kind === 'gitlab'
        ? ({ kind: 'gitlab', access: await connectToGitLab(context) } as const)
        : ({ kind: 'github', access: await connectToGitHub(context) } as const);
    const remote = site.access instanceof Stop ? { url: '.' } : site.access.remote;
    const defaultBranch = await findDefaultBranch(context, site.access);
    const lines = await runDoctorOnClone(terminal, request, { files, folder, signal, site, remote, defaultBranch });
    terminal.line(`\n${doctorVerdict(lines)}`);
    const healthy = !lines.some(isFault);
    if (request.json) terminal.print({ healthy, lines, error: null });
    return healthy ? 0 : 1;
  });
}
