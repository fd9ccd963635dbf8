import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import { readSetupEnv } from '../../workspace/setup-env/read.js';
import { folderStore } from '../../workspace/storage/folder-store.js';
import { Workspace } from '../../workspace/workspace.js';
import { terminalWording } from '../terminal/wording.js';
import type { Project } from './index.js';

interface ReadOnlyRun extends Pick<Services, 'models' | 'progress' | 'signal'> {
  /** The run's temporary folder. The store is in it, so nothing outlasts the run. */
  folder: string;
  product: string;
  environment: NodeJS.ProcessEnv;
  overrides: Partial<Config>;
}

/** The services for a command that posts nothing, commits nothing and asks the user nothing. */
export function readOnlyServices(
  { git, forge, remote }: Pick<Project, 'git' | 'forge' | 'remote'>,
  { folder, product, environment, overrides, models, progress, signal }: ReadOnlyRun,
): Services {
  const id = `terminal-${randomUUID()}`;
  return {
    forge,
    workspace: new Workspace({
      ...{ clone: git.folder, folder, product, remote, environment, inPlace: false, hosted: false },
      identity: { name: 'fix-issue', email: 'fix-issue@localhost' },
      note: progress.note,
      warn: progress.warn,
      setupEnv: readSetupEnv(environment.FIX_ISSUE_SETUP_ENV, 'FIX_ISSUE_SETUP_ENV'),
    }),
    store: folderStore(join(folder, 'store'), id),
    models,
    progress,
    mode: {
      kind: 'terminal',
      user: '',
      overrides,
      wording: terminalWording(forge.wording),
      askForApproval: async () => undefined,
      askWhereFixGoes: async () => 'local',
    },
    run: { id, attempt: 1 },
    signal,
  };
}
