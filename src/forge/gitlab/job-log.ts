import { printable } from '../../text/printable.js';

/** The runner's time, its stream, and `+` if the entry continues that stream's last one. */
const HEADER = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z ([0-9a-f]{2}[OE])([ +])/;
const SECTION = /section_(?:start|end):\d+:[^\r\n]{0,1000}\r/g;

/** A job's log as its commands printed it: without timestamps, section markers and colours. */
export function cleanJobLog(trace: string): string {
  const lines: string[] = [];
  const lastOfStream = new Map<string, number>();
  for (const entry of trace.split('\n')) {
    const [header = '', stream = '', mode] = HEADER.exec(entry) ?? [];
    const text = entry.slice(header.length);
    const continued = mode === '+' ? lastOfStream.get(stream) : undefined;
    if (continued === undefined) lastOfStream.set(stream, lines.push(text) - 1);
    else lines[continued] += text;
  }
  return printable(lines.join('\n').replace(SECTION, ''));
}
