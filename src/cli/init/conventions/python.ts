// The usual way to install and test a Python project.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { action, type Convention, versionOf } from './convention.js';

const PYTHON_LOCKS = { uv: 'uv.lock', poetry: 'poetry.lock', pdm: 'pdm.lock', pipenv: 'Pipfile' };
const PYTHON_INSTALLS = {
  uv: 'uv sync --locked --all-extras',
  poetry: 'poetry install',
  pdm: 'pdm sync',
  pipenv: 'pipenv install --dev',
};
const REQUIREMENTS = /^((dev|tests?)[-_])?requirements([-_](dev|tests?))?\.txt$/;

/** A workspace's members share the lock file at its root. */
const pythonManager = (files: ProjectFiles): keyof typeof PYTHON_LOCKS | undefined =>
  (['uv', 'poetry', 'pdm', 'pipenv'] as const).find(
    (name) => files.has(PYTHON_LOCKS[name]) || files.within('.').has(PYTHON_LOCKS[name]),
  );

export const python: Convention = {
  manifest: /^(pyproject\.toml|setup\.py|Pipfile|requirements.*\.txt)$/,
  language: 'python',
  tools(files) {
    const manager = pythonManager(files);
    return [
      action('actions/setup-python@v7', versionOf(files, 'python', ['.python-version'], '3.x')),
      manager === 'uv' ? action('astral-sh/setup-uv@v10') : { run: manager ? `pipx install ${manager}` : '' },
    ];
  },
  install(files) {
    const manager = pythonManager(files);
    const project = files.read('pyproject.toml') ?? '';
    const testList = (table: string): string | undefined => {
      const section = project.split(/^(?=\[)/m).find((each) => each.startsWith(`[${table}]`)) ?? '';
      return ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^${name} *=`, 'm').test(section));
    };
    const [extra, group] = [testList('project.optional-dependencies'), testList('dependency-groups')];
    const withGroup = group ? ` --group ${group}` : '';
    if (manager) return [`${PYTHON_INSTALLS[manager]}${manager === 'uv' ? withGroup : ''}`];
    const isPackage = files.has('setup.py') || /^\[(project|build-system)\b/m.test(project);
    const lists = files.list().flatMap((name) => (REQUIREMENTS.test(name) ? ` -r ${name}` : []));
    return [`pip install${isPackage ? ` -e '.${extra ? `[${extra}]` : ''}'` : ''}${lists.join('')}${withGroup} pytest`];
  },
  checks(files) {
    const manager = pythonManager(files);
    const hasTests =
      files.list().some((name) => /^(tests?|test_.*\.py|conftest\.py|pytest\.ini)$/.test(name)) ||
      files.list().some((name) => files.has(`${name}/__init__.py`) && files.has(`${name}/tests`)) ||
      ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((name) => /^\[(tool[.:])?pytest\b/m.test(files.read(name) ?? ''));
    const test = files.has('manage.py') ? 'manage.py test' : hasTests && '-m pytest --continue-on-collection-errors';
    return [test && `${manager ? `${manager} run ` : ''}python ${test}`];
  },
};

/** The Python version that a `uv run` command asks for. */
export const uvPythonOf = (command: string): string | undefined =>
  /^uv run(?: -\S+)* (?:--python|-p)[= ]['"]?(3\.\d+)['"]? /.exec(command)?.[1];
