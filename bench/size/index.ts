// What a job downloads, and that it needs nothing more from npm.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { parseSync } from 'rolldown/utils';
import { parse } from 'yaml';
import type { Figure, Kit } from '../figure.ts';

const INSTALLS = /\b(?:npm|npx|pnpm|pnpx|yarn|bun|bunx|corepack)\b|setup-node|setup-bun/;

function filesIn(folder: string): { path: string; bytes: Buffer }[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((path) => ({ path, bytes: readFileSync(path) }));
}

/** The steps of the reusable workflows and of the actions that would use a package manager. */
function installingSteps(product: string): string[] {
  const wiring = [...filesIn(join(product, '.github/workflows')), ...filesIn(join(product, 'actions'))]
    .map(({ path }) => path)
    .filter((path) => path.endsWith('.yml'));
  const documents = [...wiring, join(product, 'action.yml')].map((path) => parse(readFileSync(path, 'utf8')));
  const shipped = documents.filter(({ runs, on }) => runs || Object.hasOwn(Object(on), 'workflow_call'));
  const steps = shipped
    .flatMap(({ runs, jobs }) => (runs ? [runs] : Object.values(jobs)))
    .flatMap((it) => it.steps ?? []);
  if (steps.length === 0) throw new Error('No step was found in the shipped workflows.');
  return steps.map(({ run, uses }) => `${run ?? uses}`).filter((step) => INSTALLS.test(step));
}

/** The packages that a script imports, which would have to be installed beside it. */
function packagesImportedBy(path: string, source: string): string[] {
  const { staticImports, dynamicImports } = parseSync(path, source).module;
  const onDemand = dynamicImports.map(({ moduleRequest: { start, end } }) => source.slice(start, end));
  const names = [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...onDemand.flatMap((argument) => /^(["'`])([^"'`$]+)\1$/.exec(argument)?.[2] ?? []),
  ];
  return names.filter((name) => !name.startsWith('.') && !isBuiltin(name));
}

export async function measure({ product }: Kit): Promise<Figure[]> {
  const dist = filesIn(join(product, 'dist'));
  const bytes = dist.reduce((sum, file) => sum + file.bytes.length, 0);
  const scripts = [...dist, ...filesIn(join(product, 'actions'))].filter(({ path }) => /\.[cm]?js$/.test(path));
  const packages = [...new Set(scripts.flatMap((file) => packagesImportedBy(file.path, `${file.bytes}`)))];
  const steps = installingSteps(product);
  const needed = [...steps, ...packages];
  return [
    {
      table: 'targets',
      name: 'Download for each job (`dist/`)',
      target: 'at most 8 MB',
      measured: `${(bytes / 1e6).toFixed(1)} MB`,
      holds: bytes <= 8e6,
      numbers: { bytes, files: dist.length },
    },
    {
      table: 'targets',
      name: 'Installed from npm in a job',
      target: 'nothing',
      measured: needed.map((each) => `\`${each}\``).join(', ') || 'nothing',
      holds: needed.length === 0,
      numbers: { steps: steps.length, packages: packages.length },
    },
  ];
}
