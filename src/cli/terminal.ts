import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import picocolors from 'picocolors';
import type { Progress } from '../context/context.js';
import { type StopRecord, stopLine } from '../core/stop.js';
import { GITHUB_WORDING } from '../core/wording.js';
import { stageLabel } from '../render/stage-label.js';
import { jsonText, logText } from '../text/escape.js';
import { markdownForTerminal } from './terminal-markdown.js';
import { terminalWording } from './wording.js';

const MAX_WIDTH = 110;

/** Results go to stdout and all else to stderr. With `json`, stdout holds the one object and nothing more. */
export class Terminal {
  /** A command sets this once it knows its forge, and what it was asked. */
  wording = terminalWording(GITHUB_WORDING);
  readonly #started = Date.now();
  #answers: { lines: AsyncIterator<string>; close(): void } | undefined;
  #pending: Promise<IteratorResult<string>> | undefined;

  constructor(
    private readonly environment: NodeJS.ProcessEnv,
    private readonly json: boolean,
  ) {}

  readonly progress: Progress = {
    stage: (name) => this.heading(stageLabel(name)),
    note: (line) => this.#status(this.#paint(process.stderr).dim(`      ${logText(line)}`)),
    warn: (line) => this.#status(this.#paint(process.stderr).yellow(`      ${logText(line)}`)),
  };

  /** A line of progress that begins a new part of the work. */
  heading(text: string): void {
    this.#status(`${this.#elapsed()} ${this.#paint(process.stderr).bold(logText(text))}`);
  }

  show(markdown: string): void {
    const stream = this.json ? process.stderr : process.stdout;
    const look = { colour: this.#paint(stream).isColorSupported, width: Math.min(stream.columns || 100, MAX_WIDTH) };
    stream.write(`\n${markdownForTerminal(markdown, look).trimEnd()}\n\n`);
  }

  /** Plain text among the results, after a coloured mark. */
  line(text: string, lead?: { mark: string; colour: 'green' | 'yellow' | 'red' }): void {
    const stream = this.json ? process.stderr : process.stdout;
    stream.write(`${lead ? `${this.#paint(stream)[lead.colour](lead.mark)} ` : ''}${logText(text)}\n`);
  }

  print(value: unknown): void {
    process.stdout.write(`${jsonText(value, 2)}\n`);
  }

  error(stop: StopRecord): void {
    if (stop.detail) this.#status(logText(stop.detail));
    this.#status(`${this.#paint(process.stderr).red('fix-issue:')} ${logText(stopLine(stop, this.wording))}`);
  }

  get interactive(): boolean {
    return Boolean(process.stdin.isTTY);
  }

  /** Undefined when the input has ended. `exact` keeps the line's indentation. */
  async ask(question: string, signal: AbortSignal, { exact = false } = {}): Promise<string | undefined> {
    signal.throwIfAborted();
    const close = (): void => this.close();
    signal.addEventListener('abort', close);
    process.stderr.write(question);
    const { value, done } = await this.#nextLine();
    this.#pending = undefined;
    signal.removeEventListener('abort', close);
    if (done || !this.interactive) process.stderr.write('\n');
    signal.throwIfAborted();
    return done ? undefined : exact ? value : value.trim();
  }

  /** Whether another line follows at once, as when text is pasted. It is left for the next question. */
  hasTyped(withinMs: number): Promise<boolean> {
    return Promise.race([this.#nextLine().then(({ done }) => !done), sleep(withinMs, false)]);
  }

  #nextLine(): Promise<IteratorResult<string>> {
    if (!this.#answers) {
      // Left in the terminal's own line mode, where Ctrl-C is a signal.
      const reader = createInterface({ input: process.stdin, terminal: false });
      this.#answers = { lines: reader[Symbol.asyncIterator](), close: () => reader.close() };
    }
    this.#pending ??= this.#answers.lines.next();
    return this.#pending;
  }

  close(): void {
    this.#answers?.close();
  }

  #status(line: string): void {
    process.stderr.write(`${line}\n`);
  }

  #elapsed(): string {
    const seconds = Math.floor((Date.now() - this.#started) / 1000);
    return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, '0')}`.padStart(5);
  }

  #paint(stream: NodeJS.WriteStream): ReturnType<typeof picocolors.createColors> {
    return picocolors.createColors(
      Boolean(stream.isTTY) && !this.environment.NO_COLOR && this.environment.TERM !== 'dumb',
    );
  }
}
