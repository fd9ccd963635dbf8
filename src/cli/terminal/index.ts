import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import picocolors from 'picocolors';
import type { Progress } from '../../context/context.js';
import { type StopRecord, stopLine } from '../../core/stop.js';
import { GITHUB_WORDING } from '../../core/wording.js';
import { stageLabel } from '../../render/stage-label.js';
import { jsonText, logText } from '../../text/escape.js';
import { markdownForTerminal } from './markdown.js';
import { terminalWording } from './wording.js';

const MAX_WIDTH = 110;

/**
 * The command line's input and output. Results go to stdout and everything else to stderr. With `json`, stdout holds
 * only the JSON object.
 */
export class Terminal {
  /** How messages name commands. A command sets it once it knows its forge and its flags. */
  wording = terminalWording(GITHUB_WORDING);
  readonly #started = Date.now();
  #input: { lines: AsyncIterator<string>; close(): void } | undefined;
  #pending: Promise<IteratorResult<string>> | undefined;

  constructor(
    private readonly environment: NodeJS.ProcessEnv,
    private readonly json: boolean,
  ) {}

  readonly progress: Progress = {
    stage: (name) => this.heading(stageLabel(name)),
    note: (line) => this.#writeStderr(this.#colours(process.stderr).dim(`      ${logText(line)}`)),
    warn: (line) => this.#writeStderr(this.#colours(process.stderr).yellow(`      ${logText(line)}`)),
  };

  /** A line of progress that begins a new part of the work. */
  heading(text: string): void {
    this.#writeStderr(`${this.#elapsed()} ${this.#colours(process.stderr).bold(logText(text))}`);
  }

  /** How many columns `show` uses. */
  get width(): number {
    return Math.min((this.json ? process.stderr : process.stdout).columns || 100, MAX_WIDTH);
  }

  /** Renders Markdown as a result. */
  show(markdown: string): void {
    const stream = this.json ? process.stderr : process.stdout;
    const style = { colour: this.#colours(stream).isColorSupported, width: this.width };
    stream.write(`\n${markdownForTerminal(markdown, style).trimEnd()}\n\n`);
  }

  /** Writes a plain line as a result, optionally after a coloured mark. */
  line(text: string, prefix?: { mark: string; colour: 'green' | 'yellow' | 'red' }): void {
    const stream = this.json ? process.stderr : process.stdout;
    stream.write(`${prefix ? `${this.#colours(stream)[prefix.colour](prefix.mark)} ` : ''}${logText(text)}\n`);
  }

  /** Writes a value to stdout as JSON. */
  print(value: unknown): void {
    process.stdout.write(`${jsonText(value, 2)}\n`);
  }

  error(stop: StopRecord): void {
    if (stop.detail) this.#writeStderr(logText(stop.detail));
    this.#writeStderr(`${this.#colours(process.stderr).red('fix-issue:')} ${logText(stopLine(stop, this.wording))}`);
  }

  get interactive(): boolean {
    return Boolean(process.stdin.isTTY);
  }

  /** Asks for one line. Undefined when the input has ended. `exact` keeps the line's indentation. */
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
  hasPendingInput(withinMs: number): Promise<boolean> {
    return Promise.race([this.#nextLine().then(({ done }) => !done), sleep(withinMs, false)]);
  }

  #nextLine(): Promise<IteratorResult<string>> {
    if (!this.#input) {
      // `terminal: false` leaves the terminal in line mode, where Ctrl-C sends a signal.
      const reader = createInterface({ input: process.stdin, terminal: false });
      this.#input = { lines: reader[Symbol.asyncIterator](), close: () => reader.close() };
    }
    this.#pending ??= this.#input.lines.next();
    return this.#pending;
  }

  close(): void {
    this.#input?.close();
  }

  #writeStderr(line: string): void {
    process.stderr.write(`${line}\n`);
  }

  #elapsed(): string {
    const seconds = Math.floor((Date.now() - this.#started) / 1000);
    return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, '0')}`.padStart(5);
  }

  #colours(stream: NodeJS.WriteStream): ReturnType<typeof picocolors.createColors> {
    return picocolors.createColors(
      Boolean(stream.isTTY) && !this.environment.NO_COLOR && this.environment.TERM !== 'dumb',
    );
  }
}
