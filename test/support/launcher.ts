// Starts git from small, long-lived shells. A test worker is so large that forking it costs more than git's own work.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, ftruncateSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type StartGit, startGit } from '../../src/workspace/git/git.ts';
import { withSettledAnswers } from './settled-answers.ts';

export interface Command {
  cwd: string;
  /** The whole environment. Names that a shell cannot hold are left out. */
  env: NodeJS.ProcessEnv;
  input?: string | Buffer;
}

export interface Outcome {
  exitCode: number;
  stdout: Buffer;
  stderr: Buffer;
}

function quote(word: string): string {
  if (word.includes('\0')) throw new TypeError('An argument or a variable holds a null byte');
  return `'${word.includes("'") ? word.replaceAll("'", "'\\''") : word}'`;
}

/** A file that commands append to. Making and removing one for each would cost a tenth of what git does. */
class Outlet {
  readonly path: string;
  readonly #descriptor: number;
  #position = 0;

  constructor(path: string) {
    this.path = path;
    this.#descriptor = openSync(path, 'a+');
  }

  take(): Buffer {
    const content = Buffer.allocUnsafe(fstatSync(this.#descriptor).size - this.#position);
    if (content.length > 0) this.#position += readSync(this.#descriptor, content, 0, content.length, this.#position);
    if (this.#position > 1_000_000) {
      ftruncateSync(this.#descriptor);
      this.#position = 0;
    }
    return content;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

/** A shell's folder, through which a command's input and output pass. The shell only reports the exit code. */
class Mailbox {
  readonly folder = mkdtempSync(join(tmpdir(), 'launcher-'));
  readonly prologue = `trap ${quote(`/bin/rm -rf ${quote(this.folder)}`)} EXIT; trap exit HUP INT PIPE TERM\n`;
  readonly #out = new Outlet(join(this.folder, 'out'));
  readonly #err = new Outlet(join(this.folder, 'err'));

  /** The line has no subshell, so the shell can start the program without copying itself. */
  post(words: string[], { cwd, env, input }: Command): string {
    const source = input?.length ? join(this.folder, 'in') : '/dev/null';
    if (input?.length) {
      // Writing over a file would make ext4 flush it to disk.
      rmSync(source, { force: true });
      writeFileSync(source, input);
    }
    let variables = '';
    for (const name in env) {
      if (env[name] !== undefined && /^[A-Za-z_]\w*$/.test(name)) variables += `${name}=${quote(env[name])} `;
    }
    const command = `cd ${quote(cwd)} && ${variables}${words.map(quote).join(' ')}`;
    return `{ ${command}; } <${quote(source)} >>${quote(this.#out.path)} 2>>${quote(this.#err.path)}; echo $?\n`;
  }

  collect(report: string): Outcome {
    if (!/^\d+\n$/.test(report)) throw new Error(`The launcher's shell answered ${JSON.stringify(report)}`);
    return { exitCode: Number(report), stdout: this.#out.take(), stderr: this.#err.take() };
  }

  close(): void {
    for (const outlet of [this.#out, this.#err]) outlet.close();
  }
}

function openShell() {
  const mailbox = new Mailbox();
  const shell = spawn('/bin/sh', { env: {}, stdio: ['pipe', 'pipe', 'ignore'] });
  const ended = once(shell, 'close');
  shell.stdin.write(mailbox.prologue);
  return {
    async run(words: string[], command: Command): Promise<Outcome> {
      shell.stdin.write(mailbox.post(words, command));
      return mailbox.collect(String(await once(shell.stdout, 'data')));
    },
    close() {
      mailbox.close();
      shell.stdin.end();
      return ended;
    },
  };
}

/** Talks through named pipes, which can be read without the event loop. */
function openBlockingShell() {
  const mailbox = new Mailbox();
  const pipes = [join(mailbox.folder, 'commands'), join(mailbox.folder, 'reports')] as const;
  execFileSync('mkfifo', pipes);
  const shell = spawn('/bin/sh', ['-c', 'exec /bin/sh <"$0" >"$1"', ...pipes], { env: {}, stdio: 'ignore' });
  const ended = once(shell, 'close');
  const [commands, reports] = [openSync(pipes[0], 'w'), openSync(pipes[1], 'r')];
  writeFileSync(commands, mailbox.prologue);
  return {
    run(words: string[], command: Command): Outcome {
      writeFileSync(commands, mailbox.post(words, command));
      const report = Buffer.alloc(8);
      return mailbox.collect(report.toString('utf8', 0, readSync(reports, report)));
    },
    close() {
      mailbox.close();
      for (const pipe of [commands, reports]) closeSync(pipe);
      return ended;
    },
  };
}

const idle: ReturnType<typeof openShell>[] = [];
let blocking: ReturnType<typeof openBlockingShell> | undefined;

export async function launch(words: string[], command: Command): Promise<Outcome> {
  const shell = idle.pop() ?? openShell();
  try {
    return await shell.run(words, command);
  } finally {
    idle.push(shell);
  }
}

export function launchSync(words: string[], command: Command): Outcome {
  blocking ??= openBlockingShell();
  return blocking.run(words, command);
}

/** A shell would end with its worker anyway, but `time` counts only the work of those that were waited for. */
export async function closeShells(): Promise<void> {
  const shells = [...idle.splice(0), blocking];
  blocking = undefined;
  await Promise.all(shells.map((shell) => shell?.close()));
}

const gitFromShell = withSettledAnswers(async (args, cwd, call) => {
  const { exitCode, stdout, stderr } = await launch(['git', ...args], {
    cwd,
    env: call.variables ?? {},
    input: call.input,
  });
  return { exitCode, stdout: stdout.toString(call.encoding), stderr: stderr.toString() };
});

/** For the product's own calls. One with a time limit of its own is started as it is for users. */
export const launchGit: StartGit = async (args, cwd, call) => {
  if (call.timeoutMs) return startGit(args, cwd, call);
  const result = await gitFromShell(args, cwd, call);
  if (!call.onOutput) return result;
  call.onOutput(result.stdout);
  return { ...result, stdout: '' };
};
