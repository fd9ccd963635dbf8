import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import type { Figure } from './figure.ts';
import { PARTS } from './parts.ts';

/** The last figures of each part, so that one part can be measured again without the others. */
const SAVED = 'bench/figures.json';

/** The page that has each `<!-- bench: NAME -->` block. */
const PAGES = {
  targets: 'docs/performance.md',
  time: 'docs/performance.md',
  scale: 'docs/performance.md',
  machine: 'docs/performance.md',
  detail: 'bench/README.md',
};

type Row = Omit<Figure, 'numbers'>;

const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const verdict = ({ holds }: Row) => (holds === undefined ? '' : holds ? 'yes' : '**no**');

function table(figures: Row[]): string {
  const hasTargets = figures.some(({ target, holds }) => target !== '' || holds !== undefined);
  const head = hasTargets ? ['Figure', 'Target', 'Measured', 'Holds'] : ['Figure', 'Measured'];
  const cells = (it: Row) => (hasTargets ? [it.name, it.target, it.measured, verdict(it)] : [it.name, it.measured]);
  return [head, head.map(() => '---'), ...figures.map(cells)].map(row).join('\n');
}

export function describeMachine(): string {
  const system = /^PRETTY_NAME="?([^"\n]+)/m.exec(readFileSync('/etc/os-release', 'utf8'))?.[1] ?? 'Linux';
  const processor = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`;
  return `${processor}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${system}, Node ${process.versions.node}`;
}

/** The Markdown of each table that has rows, by its name. */
export function tablesOf(rows: Row[]): [Row['table'], string][] {
  return [...Map.groupBy(rows, (each) => each.table)].map(([name, some]) => [name, table(some)]);
}

function fillBlock(page: string, name: string, markdown: string): void {
  const text = readFileSync(page, 'utf8');
  const block = new RegExp(`(<!-- bench: ${name} -->\n).*?(<!-- bench: end -->)`, 's');
  if (!block.test(text)) throw new Error(`${page} has lost its marker <!-- bench: ${name} -->.`);
  writeFileSync(
    page,
    text.replace(block, (_, start, end) => `${start}\n${markdown}\n\n${end}`),
  );
}

/** Replaces the saved figures of the parts that were measured, and rewrites the pages' tables from all that are saved. */
export function writeFigures(product: string, measured: Map<string, Figure[]>): void {
  const file = join(product, SAVED);
  const earlier: Record<string, { machine: string; rows: Row[] }> = JSON.parse(readFileSync(file, 'utf8'));
  const saved = Object.keys(PARTS).flatMap((name) => {
    const rows = measured.get(name)?.map(({ numbers: _numbers, ...rest }) => rest);
    const part = rows ? { machine: describeMachine(), rows } : earlier[name];
    return part ? [[name, part] as const] : [];
  });
  writeFileSync(file, `${JSON.stringify(Object.fromEntries(saved), null, 2)}\n`);

  for (const [name, markdown] of tablesOf(saved.flatMap(([, { rows }]) => rows))) {
    fillBlock(join(product, PAGES[name]), name, markdown);
  }
  const machines = [...new Set(saved.map(([, { machine }]) => machine))];
  fillBlock(join(product, PAGES.machine), 'machine', `Measured on ${machines.join(', and on ')}.`);
}
