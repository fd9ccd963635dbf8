import { parse } from 'smol-toml';
import { z } from 'zod';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { WorkflowJob } from '../../../forge/github/workflow-file.js';
import { shellQuoted } from '../../../text/shell-command.js';
import { asInCi, inputOf, runs } from '../ci-habits.js';
import { type Detector, ignoring, pathFromRoot, type SetupStep, using } from './stack.js';

const Table = z.record(z.string(), z.unknown()).catch({});
const Project = z.object({
  project: z.object({ 'optional-dependencies': Table }).optional().catch(undefined),
  'build-system': z.unknown().optional(),
  'dependency-groups': Table,
  tool: Table,
});
type Project = z.infer<typeof Project>;

const FOR_CHECKS = /^(dev|develop|development|tests?|testing|lint|linting|typing)$/;
const REQUIREMENTS = /^((dev|tests?)[-_])?requirements([-_](dev|tests?|testing|lint))?\.txt$/;
const MANIFESTS = ['pyproject.toml', 'setup.py', 'requirements.txt', 'Pipfile'];
const BIN = '.venv/bin/';

interface Installation {
  name: string;
  tool: SetupStep[];
  setup: string[];
  /** What stands before a program's name. */
  prefix: string;
}

function projectIn(files: ProjectFiles): Project {
  try {
    return Project.parse(parse(files.read('pyproject.toml') ?? ''));
  } catch {
    return Project.parse({});
  }
}

function requirementsIn(files: ProjectFiles): string[] {
  const nested = files.list('requirements').filter((name) => /^(base|dev|tests?)\.txt$/.test(name));
  return [...files.list().filter((name) => REQUIREMENTS.test(name)), ...nested.map((name) => `requirements/${name}`)];
}

function installation(files: ProjectFiles, project: Project, lacksPytest: boolean): Installation {
  const forChecks = (table: object = {}): string[] => Object.keys(table).filter((name) => FOR_CHECKS.test(name));
  const [extras, groups] = [
    forChecks(project.project?.['optional-dependencies']),
    forChecks(project['dependency-groups']),
  ];
  const flags = (flag: string, names: string[]): string => names.map((name) => ` ${flag} ${name}`).join('');
  const managed = (name: string, install: string): Installation => ({
    name,
    tool: [{ name: `Install ${name}`, run: `python -m pip install ${name}` }],
    setup: [install],
    prefix: `${name} run `,
  });
  // A workspace's members share the lock file at its root.
  if (files.has('uv.lock') || (project.project && files.within('.').has('uv.lock'))) {
    const setup = [`uv sync --locked${flags('--extra', extras)}${flags('--group', groups)}`];
    return {
      name: 'uv',
      tool: [using('astral-sh/setup-uv', { 'enable-cache': false })],
      setup,
      prefix: 'uv run --no-sync ',
    };
  }
  if (files.has('poetry.lock') || 'poetry' in project.tool)
    return managed('poetry', `poetry install${flags('--extras', extras)}`);
  if (files.has('pdm.lock')) return managed('pdm', 'pdm sync');
  if (files.has('Pipfile'))
    return managed('pipenv', files.has('Pipfile.lock') ? 'pipenv sync --dev' : 'pipenv install --dev');

  const isPackage = files.has('setup.py') || Boolean(project.project || project['build-system']);
  const wanted = [
    isPackage && ` -e ${shellQuoted(extras.length > 0 ? `.[${extras.join(',')}]` : '.')}`,
    flags('-r', requirementsIn(files)),
    flags('--group', groups),
    lacksPytest && ' pytest',
  ]
    .filter(Boolean)
    .join('');
  const setup = [
    'python3 -m venv .venv',
    ...ignoring(files, '.venv'),
    ...(groups.length > 0 ? [`${BIN}pip install 'pip>=25.1'`] : []),
    ...(wanted ? [`${BIN}pip install${wanted}`] : []),
  ];
  return { name: 'pip', tool: [], setup, prefix: BIN };
}

function pythonStep(files: ProjectFiles, ci: WorkflowJob[]): SetupStep {
  if (files.has('.python-version'))
    return using('actions/setup-python', { 'python-version-file': pathFromRoot(files, '.python-version') });
  const inCi = inputOf(ci, 'actions/setup-python', 'python-version', /^3\.(\d\d+|[6-9]|x)(\.\d+)?$/);
  if (!inCi && /^requires-python\b/m.test(files.read('pyproject.toml') ?? ''))
    return using('actions/setup-python', { 'python-version-file': pathFromRoot(files, 'pyproject.toml') });
  return using('actions/setup-python', { 'python-version': inCi ?? '3.x' });
}

export const python: Detector = (files, ci) => {
  if (!files.find(...MANIFESTS) && requirementsIn(files).length === 0) return undefined;
  const project = projectIn(files);
  const declared = [...MANIFESTS, 'setup.cfg', ...requirementsIn(files)]
    .map((path) => files.read(path) ?? '')
    .join('\n');
  // A section such as `[tool.ruff]` configures a program, but does not install it.
  const installs = (name: string): boolean =>
    new RegExp(`(^|["'\\s])${name}(?![\\w.-]|\\s*=\\s*true)`, 'm').test(declared);
  const hasTests = Boolean(files.find('tests', 'test')) || files.list().some((name) => /^test_.*\.py$/.test(name));
  const isDjango = files.has('manage.py') && !/pytest-django/.test(declared);
  const hasPytest = /(^|["'\s])pytest\b/m.test(declared);
  const usesPytest = !isDjango && (hasPytest || (hasTests && !runs(ci, /\bunittest\b/)));
  const { name, tool, setup, prefix } = installation(files, project, usesPytest && !hasPytest);

  const canRunPytest = usesPytest && (hasPytest || name === 'pip');
  const test = isDjango
    ? 'python manage.py test'
    : canRunPytest
      ? 'python -m pytest --continue-on-collection-errors'
      : hasTests && 'python -m unittest';
  const isUsed = (program: string): boolean =>
    installs(program) && (program in project.tool || runs(ci, new RegExp(`\\b${program}\\b`)));
  const knowsItsFiles = typeof project.tool.mypy === 'object' && 'files' in (project.tool.mypy ?? {});
  const mypy =
    asInCi(ci, /^((uv|poetry|pdm|pipenv) run )?mypy\b/)?.replace(/^\w+ run /, '') ?? (knowsItsFiles && 'mypy');
  const commands = {
    test,
    lint: isUsed('ruff') ? 'ruff check' : isUsed('flake8') && 'flake8 --extend-exclude .venv',
    types: installs('mypy') && mypy,
    format: isUsed('ruff') && runs(ci, /\bruff format\b/) && 'ruff format --check',
  };
  return {
    name: `Python with ${name}`,
    toolchain: [pythonStep(files, ci), ...tool],
    setup,
    checks: Object.fromEntries(Object.entries(commands).map(([check, run]) => [check, run && `${prefix}${run}`])),
  };
};
