import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../unit/workspace/clone.ts';

const SCRIPT = fileURLToPath(new URL('../../scripts/lint-imports.mjs', import.meta.url));

function lint(files: Record<string, string>) {
  const source = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(source, name)), { recursive: true });
    writeFileSync(join(source, name), text);
  }
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, source], { encoding: 'utf8' });
  return { status, problems: stderr.split('\n').filter(Boolean).sort() };
}

test('imports that keep the rules pass', () => {
  const result = lint({
    'cli/index.ts': "import '../stages/plan/index.js'; import '../forge/github/api.js';",
    'cli/demo/models.ts': "import '@anthropic-ai/sdk';",
    'stages/run-stage.ts': "await import('./plan/index.js');",
    'stages/plan/index.ts': "import './brief.js'; import '../../features/retro/index.js';",
    'features/doctor/index.ts': "import '../../forge/github/api.js';",
    'agent/loop.ts': "import '@anthropic-ai/sdk';",
    'workspace/sandbox.ts': "import '@anthropic-ai/sandbox-runtime';",
    'core/a.ts': "import { b } from './b.js';",
    'core/b.ts': "import type { A } from './a.js'; // import '../cli/index.js';",
  });
  expect(result).toEqual({ status: 0, problems: [] });
});

test('each broken rule is reported, however the import is written', () => {
  const result = lint({
    'action/index.ts': "import '../cli/index.js';",
    'agent/loop.ts': "import type { Forge } from '../forge/forge.js';",
    'core/a.ts': "import { b } from './b.js';",
    'core/b.ts': "export { a } from './a.js';",
    'core/up.ts': "export * from '../state/survey.js';",
    'features/retro/index.ts': "await import('../intake/index.js');",
    'render/pull.ts': "import '@anthropic-ai/sdk/resources';",
    'stages/plan/index.ts': "import '../route/index.js';",
    'state/survey.ts': "import '../forge/github/api.js';",
    'text/cut.ts': "type Work = import('../core/a.js').Work;",
    'utils/misc.ts': '',
  });
  expect(result).toEqual({
    status: 1,
    problems: [
      'Import cycle: core/a.ts -> core/b.ts -> core/a.ts',
      'action/index.ts imports cli/index.ts: these two folders do not import each other.',
      'agent/loop.ts imports forge/forge.ts: these two folders do not import each other.',
      'core/up.ts imports state/survey.ts: imports must point down.',
      'features/retro/index.ts imports features/intake/index.ts: move what both need to a lower layer.',
      'render/pull.ts imports @anthropic-ai/sdk/resources: it is not for this folder.',
      'stages/plan/index.ts imports stages/route/index.ts: move what both need to a lower layer.',
      'state/survey.ts imports forge/github/api.ts: it is not for this folder.',
      'text/cut.ts imports core/a.ts: imports must point down.',
      'utils/misc.ts is in no layer.',
    ],
  });
});
