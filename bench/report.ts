import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import type { Figure } from './figure.ts';

const TABLES = ['targets', 'scale', 'detail'] as const;

const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const verdict = ({ holds }: Figure) => (holds === undefined ? '' : holds ? 'yes' : '**no**');

function table(figures: Figure[]): string {
  const hasTargets = figures.some(({ target, holds }) => target !== '' || holds !== undefined);
  const head = hasTargets ? ['Figure', 'Target', 'Measured', 'Holds'] : ['Figure', 'Measured'];
  const cells = (it: Figure) => (hasTargets ? [it.name, it.target, it.measured, verdict(it)] : [it.name, it.measured]);
  return [head, head.map(() => '---'), ...figures.map(cells)].map(row).join('\n');
}

export function describeMachine(): string {
  const system = /^PRETTY_NAME="?([^"\n]+)/m.exec(readFileSync('/etc/os-release', 'utf8'))?.[1] ?? 'Linux';
  const processor = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`;
  return `${processor}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${system}, Node ${process.versions.node}`;
}

/** The Markdown of each marked block of the manual's page, by the marker's name. */
export function blocksOf(figures: Figure[], machine: string): Map<string, string> {
  const blocks = new Map([['machine', `Measured with \`npm run bench\` on ${machine}.`]]);
  for (const name of TABLES) {
    const rows = figures.filter((figure) => figure.table === name);
    if (rows.length > 0) blocks.set(name, table(rows));
  }
  return blocks;
}

export function fillPage(page: string, blocks: Map<string, string>): string {
  let filled = page;
  for (const [name, markdown] of blocks) {
    const block = new RegExp(`(<!-- bench: ${name} -->\n).*?(<!-- bench: end -->)`, 's');
    if (!block.test(filled)) throw new Error(`The page has lost its marker <!-- bench: ${name} -->.`);
    filled = filled.replace(block, (_, start, end) => `${start}\n${markdown}\n\n${end}`);
  }
  return filled;
}
