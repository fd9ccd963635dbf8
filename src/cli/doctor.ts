import { tmpdir } from 'node:os';
import { Stop } from '../core/stop.js';
import { isFault, type Line, PARTS, type Part } from '../features/doctor/checkup.js';
import { doctor as examine } from '../features/doctor/index.js';
import { ProjectFiles } from '../features/doctor/project-files.js';
import { MARKS, verdictOf, wordsOf } from '../features/doctor/render.js';
import { withLifetime } from '../stages/lifetime.js';
import { readSetupEnv } from '../workspace/setup-env/read.js';
import { Workspace } from '../workspace/workspace.js';
import { accessFrom, defaultBranchOf } from './github-access.js';
import { requireClone, type WhereAsked, whereabouts } from './place.js';
import { modelAccess } from './run.js';
import type { Terminal } from './terminal.js';

const COLOURS = { ok: 'green', warning: 'yellow', fault: 'red', unknown: 'yellow' } as const;

export interface DoctorRequest extends WhereAsked {
  product: string;
  only?: Part;
  json?: boolean;
}

/** Says what is wrong with this clone's set-up, a line at a time. Returns the exit code. */
export function doctor(terminal: Terminal, request: DoctorRequest): Promise<number> {
  const { product, environment, only } = request;
  const show = (line: Line): void => {
    terminal.line(`${line.topic}: ${wordsOf(line).replace(/\s+/g, ' ')}`, {
      mark: MARKS[line.state],
      colour: COLOURS[line.state],
    });
    if (line.detail) terminal.line(line.detail.trimEnd().replace(/^/gm, '    '));
  };
  return withLifetime({ temporary: tmpdir(), impatient: true }, async ({ folder, signal }) => {
    const where = await whereabouts({ ...request, waiting: { signal, note: terminal.progress.warn } });
    const clone = requireClone(where).folder;
    const github = await accessFrom(where);
    const workspace = new Workspace({
      clone,
      folder,
      product,
      environment,
      remote: github instanceof Stop ? { url: '.' } : github.remote,
      identity: { name: 'fix-issue', email: 'fix-issue@localhost' },
      inPlace: false,
      hosted: false,
      setupEnv: readSetupEnv(environment.FIX_ISSUE_SETUP_ENV, 'FIX_ISSUE_SETUP_ENV'),
    });
    const patient = {
      product,
      files: new ProjectFiles(clone),
      workspace,
      github,
      defaultBranch: await defaultBranchOf(where, github),
      models: modelAccess(environment),
      onRunner: false,
      signal,
      show,
      note: terminal.progress.note,
    };
    const lines = await examine(patient, only ? [only] : PARTS);
    terminal.line(`\n${verdictOf(lines)}`);
    const healthy = !lines.some(isFault);
    if (request.json) terminal.print({ healthy, lines, error: null });
    return healthy ? 0 : 1;
  });
}
