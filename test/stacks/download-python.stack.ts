import { test } from 'vitest';
import { hashOf, REGISTRY, startRegistry, zipOf } from './registry.ts';
import { STACKS } from './stack.ts';

const [INDEX, NAME] = [`${REGISTRY}/simple`, 'answer-1.0-py3-none-any.whl'];
const PROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["answer"]\n';
const CONDA = { PATH: `${STACKS}/poetry/bin:${process.env.PATH}` };

const TOOLS = {
  pip: {
    home: { '.config/pip/pip.conf': `[global]\nindex-url = ${INDEX}\n` },
    setup: ['python -m venv .venv', '.venv/bin/pip install answer'],
    python: '.venv/bin/python',
  },
  uv: {
    files: { 'pyproject.toml': PROJECT },
    home: { '.config/uv/uv.toml': `index-url = "${INDEX}"\n` },
    setup: ['uv sync'],
    python: 'uv run python',
  },
  Poetry: {
    files: { 'pyproject.toml': `${PROJECT}[[tool.poetry.source]]\nname = "test"\nurl = "${INDEX}"\n` },
    setup: ['poetry install --no-root'],
    python: 'poetry run python',
  },
  PDM: {
    files: { 'pyproject.toml': `${PROJECT}[tool.pdm]\ndistribution = false\n` },
    home: { '.config/pdm/config.toml': `check_update = false\n[pypi]\nurl = "${INDEX}"\n` },
    setup: ['pdm install'],
    python: 'pdm run python',
  },
  Pipenv: {
    files: { Pipfile: `[[source]]\nname = "test"\nurl = "${INDEX}"\nverify_ssl = true\n[packages]\nanswer = "*"\n` },
    variables: { PIP_INDEX_URL: INDEX },
    setup: ['pipenv --python /usr/bin/python3 install'],
    python: 'pipenv run python',
  },
};

test.each(Object.entries(TOOLS))('%s', async (_, { python, files, ...project }) => {
  const wheel = zipOf({
    'answer.py': 'VALUE = 42\n',
    'answer-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: answer\nVersion: 1.0\n',
    'answer-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'answer-1.0.dist-info/RECORD': [
      'answer.py',
      ...['METADATA', 'WHEEL', 'RECORD'].map((name) => `answer-1.0.dist-info/${name}`),
    ]
      .map((path) => `${path},,\n`)
      .join(''),
  });
  const url = `${REGISTRY}/files/${NAME}`;
  const page = `<!DOCTYPE html><html><body><a href="${url}#sha256=${hashOf('sha256', wheel)}">${NAME}</a></body></html>`;
  const registry = await startRegistry({ [`${INDEX}/answer/`]: page, [url]: wheel });
  const unitTest = `import unittest, answer
class Answer(unittest.TestCase):
    def test_value(self): print('answer', answer.VALUE)
`;
  await registry.expectWorks({
    variables: CONDA,
    ...project,
    files: { ...files, 'test_answer.py': unitTest },
    test: `${python} -m unittest`,
    downloads: [url],
  });
});
