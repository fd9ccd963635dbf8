import * as core from '@actions/core';
import { z } from 'zod';
import { requireEngine, type Services } from '../context/context.js';
import { SETUP_ACTION_PATH } from '../core/config/config.js';
import { type Credential, withToken } from '../core/credential.js';
import { Stop } from '../core/stop.js';
import { type DoctorContext, doctor } from '../features/doctor/index.js';
import { DOCTOR_PARTS, type DoctorLine, type DoctorPart, isFault, linesAbout } from '../features/doctor/line.js';
import { ProjectFiles } from '../features/doctor/project-files.js';
import { doctorJobSummary, doctorVerdict, lineText, MARKS, topicLabel } from '../features/doctor/render.js';
import { githubAdministration } from '../forge/github/administration.js';
import type { Connection } from '../forge/github/api.js';
import type { Caller } from '../forge/github/caller-workflow.js';
import { github } from '../forge/github/index.js';
import { logText } from '../text/escape.js';
import { input, type Runner, readConnection, readPushCredential } from './inputs.js';
import { writeOutput } from './outputs.js';

const LOG_BY_STATE = { ok: core.info, unknown: core.info, warning: core.warning, fault: core.error };

function show(line: DoctorLine): void {
  LOG_BY_STATE[line.state](logText(`${MARKS[line.state]} ${topicLabel(line)}: ${lineText(line)}`));
  if (line.detail) core.info(logText(line.detail));
}

/**
 * Reads the `only` input. One job never runs both parts, since `settings` takes secrets that a job running the
 * repository's code must not have.
 */
function readPart(): DoctorPart {
  const part = z.enum(DOCTOR_PARTS).safeParse(input('only')).data;
  if (part) return part;
  throw new Stop(
    'usage',
    'The `only` input is neither `settings` nor `checks`.',
    'Give one, and run each in a job of its own.',
  );
}

/** Tests the push token or the App. */
async function checkPushCredential(
  connection: Connection,
  credential: Credential | undefined,
  caller: Caller | undefined,
): Promise<DoctorLine[]> {
  const say = linesAbout('secrets');
  if (!credential) {
    const passed = ['push-token', 'app-id'].find((name) => caller && name in caller.secrets);
    return passed
      ? [say.fault(`\`${passed}\` is passed, but empty.`, 'Store the secret that the calling workflow names.')]
      : [];
  }
  return withToken(credential, { contents: 'write', pull_requests: 'write' }, async (token) => {
    if (typeof credential !== 'string') return [say.ok('The App is installed, and may push and open pull requests.')];
    const owner = await github({ ...connection, token }).readViewer();
    if (owner && !(await github(connection).forge.canWrite(owner)))
      return [say.fault(`\`push-token\` is ${owner}'s, who has no write access.`, "Pass a maintainer's token.")];
    await github({ ...connection, token }).forge.readRepository();
    return [say.ok('GitHub accepts `push-token`. Its scopes show only at the first push.')];
  });
}

export async function runDoctor(services: Services, runner: Runner, product: string): Promise<void> {
  const { forge, workspace, models, signal } = services;
  const part = readPart();
  const connection = readConnection(runner);
  await workspace.requireClone();
  const earlier =
    input('setup-outcome') === 'failure'
      ? [linesAbout('setup action').fault(`${SETUP_ACTION_PATH} failed.`, 'Its log is in the step before this one.')]
      : [];
  earlier.forEach(show);
  const context: DoctorContext = {
    product,
    files: new ProjectFiles(runner.GITHUB_WORKSPACE),
    workspace,
    site: {
      kind: 'github',
      access: { forge, engine: requireEngine(services), administration: githubAdministration(connection) },
    },
    defaultBranch: (await forge.readRepository()).defaultBranch,
    models,
    onRunner: true,
    extraChecks: (caller: Caller | undefined) =>
      checkPushCredential(connection, readPushCredential(connection), caller),
    signal,
    show,
    note: services.progress.note,
  };
  const lines = [...earlier, ...(await doctor(context, [part]))];
  const healthy = !lines.some(isFault);
  await writeOutput({ outputs: { healthy }, summary: doctorJobSummary(lines) }, false);
  (healthy ? core.info : core.setFailed)(doctorVerdict(lines));
}
