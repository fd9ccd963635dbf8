import { expect, test } from 'vitest';
import { ciVerdict } from '../../../../src/core/ci/verdict.ts';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { cleanJobLog } from '../../../../src/forge/gitlab/job-log.ts';
import { checksOfHead, type PipelineTree, selectPipelines } from '../../../../src/forge/gitlab/pipeline-rules.ts';

let lastId = 0;
const pipeline = (fields = {}) => ({
  id: ++lastId,
  project_id: 1,
  sha: 'head',
  ref: 'fix',
  status: 'success',
  source: 'push',
  web_url: '',
  ...fields,
});
const job = (name: string, status = 'success', fields = {}) => ({
  id: ++lastId,
  name,
  status,
  stage: 'test',
  failure_reason: '',
  ...fields,
});
const tree = (status: string, results: ReturnType<typeof job>[], fields = {}): PipelineTree => ({
  pipeline: pipeline({ status, ...fields }),
  jobs: results.filter((result) => !('downstream' in result)),
  bridges: results.filter((result) => 'downstream' in result),
});
const trigger = (downstream: PipelineTree | undefined, status = 'success', fields = {}) =>
  job('child', status, { downstream, ...fields });
const ALLOWED = { allow_failure: true };
const LATE = { stage: 'post-deploy' };
const RED = () => tree('failed', [job('test', 'failed')]);

function verdictOf(trees: PipelineTree[], config = ''): string {
  const context = {
    settings: parseConfig(config, 'config').ci,
    conflicted: false,
    lastDraftRun: 0,
    now: 1e6,
    clock: { since: 0, until: 2e6 },
  };
  const { state, checks } = ciVerdict({ checks: checksOfHead(trees, []), required: [] }, context);
  return [state, ...checks.map(({ name }) => name)].join(': ');
}

test.for<[string, string, ...PipelineTree[]]>([
  ['a job passed', 'green: test', tree('success', [job('test')])],
  ['a retry passed', 'green: test', tree('success', [job('test', 'failed'), job('test')])],
  ['a retry failed', 'red: test', tree('failed', [job('test'), job('test', 'failed')])],
  ['a job was cancelled', 'red: lint', tree('canceled', [job('test'), job('lint', 'canceled')])],
  ['an allowed failure beside a pass', 'green: test', tree('success', [job('test'), job('lint', 'failed', ALLOWED)])],
  ['only an allowed failure', 'none: test', tree('success', [job('test', 'failed', ALLOWED)])],
  ['only an optional manual job', 'none: test', tree('skipped', [job('test', 'manual', ALLOWED)])],
  ['only a scan', 'none: secret_detection', tree('success', [job('secret_detection')])],
  ['only a deployment', 'none: app', tree('success', [job('app', 'success', { stage: 'deploy' })])],
  ['a blocking manual job', 'held: e2e', tree('manual', [job('test'), job('e2e', 'manual'), job('last', 'created')])],
  ['a test after a deployment', 'pending: e2e', tree('running', [job('lint'), job('e2e', 'created', LATE)])],
  [
    'a test named like a deployment',
    'pending: e2e:preview',
    tree('running', [job('lint'), job('e2e:preview', 'running')]),
  ],
  [
    'a child that runs in a late stage',
    'pending: child / e2e',
    tree('success', [job('lint'), trigger(tree('running', [job('e2e', 'running')]), 'success', LATE)]),
  ],
  ['a delayed deployment', 'green: test', tree('scheduled', [job('test'), job('deploy', 'scheduled')])],
  ['a status that is new to us', 'pending: e2e', tree('running', [job('test'), job('e2e', 'dreaming')])],
  ['jobs that are still to be made', 'pending: branch pipeline', tree('running', [job('test')])],
  ['a failure that no job explains', 'pending: branch pipeline', tree('failed', [job('test')])],
  ['an invalid configuration', 'not-started: branch pipeline', tree('failed', [])],
  ['a skipped pipeline', 'skipped: branch pipeline', tree('skipped', [])],
  ['a failed child of a passed trigger', 'red: child / test', tree('success', [job('lint'), trigger(RED())])],
  ['a failed grandchild', 'red: child / child / test', tree('success', [trigger(tree('success', [trigger(RED())]))])],
  ['a failed child of a failed trigger', 'red: child / test', tree('failed', [trigger(RED(), 'failed')])],
  ['a child that may fail', 'green: lint', tree('success', [job('lint'), trigger(RED(), 'failed', ALLOWED)])],
  ['a trigger that could not start', 'red: child', tree('failed', [job('lint'), trigger(undefined, 'failed')])],
  ['a child that passed', 'green: child / test', tree('success', [trigger(tree('success', [job('test')]))])],
  [
    'a child that ran nothing',
    'none: child / test',
    tree('success', [trigger(tree('skipped', [job('test', 'manual', ALLOWED)]))]),
  ],
  ['an unreadable pipeline', 'not-started: child', tree('success', [job('lint'), trigger(undefined)])],
  [
    "another project's failure",
    'red: child',
    tree('success', [trigger(tree('failed', [job('secret', 'failed')], { project_id: 2 }))]),
  ],
  [
    'a branch pipeline that fails beside',
    'red: test',
    tree('success', [job('test')], { ref: 'refs/merge-requests/1/merge' }),
    RED(),
  ],
  ['a new pipeline by hand that passed', 'green: test', tree('success', [job('test')], { source: 'web' }), RED()],
  ['a scheduled pipeline of other jobs', 'red: test', tree('success', [job('audit')], { source: 'schedule' }), RED()],
])('%s: %s', ([, verdict, ...trees]) => expect(verdictOf(trees)).toBe(verdict));

test.for<[string, string, ...ReturnType<typeof job>[]]>([
  ['only: [test]', 'green: test', job('test'), job('release', 'manual'), job('announce', 'created')],
  ['only: [test]', 'held: unlock', job('unlock', 'manual'), job('test', 'created')],
  ['only: ["*test"]', 'held: child', job('test'), trigger(undefined, 'manual')],
  ['ignore: [release]', 'green: test', job('test'), job('release', 'manual'), job('deploy', 'created')],
])('with `%s`, a blocked pipeline is %s', ([setting, verdict, ...jobs]) =>
  expect(verdictOf([tree('manual', jobs)], `ci: { ${setting} }`)).toBe(verdict),
);

test("only the head's newest pipelines speak for it, and merged results only if it is a parent", () => {
  const merged = (sha: string) => pipeline({ sha, ref: 'refs/merge-requests/1/merge', source: 'merge_request_event' });
  const [replaced, ours, ourMerge] = [pipeline(), pipeline(), merged('of head')];
  const others = [
    merged('of earlier'),
    merged('unknown'),
    pipeline({ sha: 'earlier' }),
    pipeline({ ref: 'main' }),
    pipeline({ source: 'webide' }),
  ];
  const parents: Record<string, string[]> = { 'of head': ['main', 'head'], 'of earlier': ['main', 'earlier'] };
  expect(
    selectPipelines([replaced, ours, ourMerge, ...others], { head: 'head', branch: 'fix' }, (sha) => parents[sha]),
  ).toEqual([ourMerge, ours]);
});

test('a log loses its times, sections and colours, and a split line is joined', () => {
  const entries = [
    '00O section_start:1700000000:step_script[collapsed=true]\r\x1b[0K',
    '00O+\x1b[36;1mExecuting\x1b[0;m',
    '01O not ok 1 - par',
    '01E a warning',
    '01O+ses 2026-01-01T00:00:00.000000Z 01O input',
  ];
  expect(cleanJobLog(entries.map((entry) => `2026-01-01T00:00:00.000001Z ${entry}\n`).join(''))).toBe(
    'Executing\nnot ok 1 - parses 2026-01-01T00:00:00.000000Z 01O input\na warning\n',
  );
  expect(cleanJobLog('section_end:1:a\r\x1b[0K\x1b[31mERROR\x1b[0m\r\n')).toBe('ERROR\n');
});
