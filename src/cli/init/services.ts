import type { ProjectFiles } from '../../features/doctor/project-files.js';
import { shellQuoted } from '../../text/shell-command.js';
import { WITHHELD } from '../../workspace/sandbox/variables.js';
import { CHECKOUT, type CiJob, type CiService, isKnown, originOf } from './ci/job.js';
import { expandCalls } from './steps/called-scripts.js';
import { publishedBy } from './steps/containers.js';
import type { JobSteps } from './steps/read-job.js';
import type { ToolStep } from './steps/sort-script.js';

/** A composite action has no `services`, so CI's are started with Docker, on this machine's loopback only. */

/** For a job that runs in a container, and so reaches its services by name with no port published. */
const USUAL_PORTS: [RegExp, number][] = [
  [/postgres|postgis|pgvector|timescale/, 5432],
  [/mysql|mariadb|percona/, 3306],
  [/redis|valkey/, 6379],
  [/mongo/, 27017],
  [/rabbitmq/, 5672],
  [/memcached/, 11211],
  [/elasticsearch|opensearch/, 9200],
  [/mssql/, 1433],
];
const SERVER_PACKAGE = / (\w+-server|postgresql(-\d+)?|memcached)(?= |$)/g;
const ABOUT_A_SERVICE = /^PG[A-Z]+$|(^|_)(POSTGRES(QL)?|MYSQL|MARIADB|REDIS|MONGO(DB)?|DATABASE|DB|AMQP|RABBITMQ)(_|$)/;
const NAME = /^[A-Za-z_]\w*$/;
/** What is exported reaches our own steps too. These would send their credentials to CI's service, or run code in them. */
const STEERS_US =
  /^(AWS_ENDPOINT_URL(_STS|_BEDROCK\w*)?|AWS_(EC2_METADATA|CONTAINER)_\w+|AZURE_AUTHORITY_HOST|OPENAI_(BASE_URL|ORG_ID|PROJECT_ID)|GCE_METADATA_\w+|(HTTPS?|ALL|NO)_PROXY|GIT(HUB)?_\w+|NODE_OPTIONS|BASH_ENV|LD_\w+|PATH)$/i;
const WAIT_SECONDS = 120;

interface SetupStep {
  name: string;
  run: string;
}

export interface Services {
  names: string[];
  steps: (SetupStep & { origin: string })[];
  hosts: string[];
  variables: string[];
  /** What CI has and the setup action lacks. */
  notes: string[];
}

interface Port {
  outer: number;
  inner: number;
}

export function portsOf({ ports, image }: CiService): Port[] {
  const usual = USUAL_PORTS.find(([name]) => name.test(image))?.[1];
  return (ports ?? (usual ? [`${usual}`] : [])).flatMap((port) => {
    const [, outer, inner] = /^(?:[\d.]+:)??(?:(\d{1,5}):)?(\d{1,5})(?:\/tcp)?$/.exec(port) ?? [];
    return inner ? [{ outer: Number(outer) || Number(inner), inner: Number(inner) }] : [];
  });
}

const wordsIn = (options: string): string[] =>
  (options.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

function startStep(id: string, parts: { image: string; ports: Port[]; env: string[]; options: string[] }): SetupStep {
  const { image, ports, env, options } = parts;
  const container = `fix-issue-${id}`;
  const flags = [
    ...ports.map(({ outer, inner }) => `--publish 127.0.0.1:${outer}:${inner}`),
    ...env.map((setting) => `--env ${shellQuoted(setting)}`),
    options.map(shellQuoted).join(' '),
    // Last, since CI's options may name it otherwise.
    `--name ${container}`,
  ].filter(Boolean);
  const isUp = options.some((word) => word.startsWith('--health-cmd'))
    ? `docker inspect ${container} | grep '"Status": "healthy"' >/dev/null`
    : `(: </dev/tcp/127.0.0.1/${ports[0]?.outer}) 2>/dev/null`;
  const lines = [
    `docker rm --force ${container} >/dev/null 2>&1 || true`,
    ['docker run --detach', ...flags, shellQuoted(image)].join(' \\\n  '),
    'SECONDS=0',
    `until ${isUp}; do`,
    `  [ "$SECONDS" -lt ${WAIT_SECONDS} ] || { docker logs ${container}; exit 1; }`,
    '  sleep 1',
    'done',
  ];
  return { name: `Start ${id}`, run: `${lines.join('\n')}\n` };
}

/** The variables by which a job's commands find its services. */
function addressesIn(job: CiJob, started: Map<string, Port[]>): [string, string | undefined][] {
  const ports = [...started.values()].flat().map(({ outer }) => `${outer}`);
  const ids = [...started.keys()].join('|');
  const asLocal = (name: string, value: string): string =>
    value.replace(
      /HOST/i.test(name) ? new RegExp(`^(${ids})(?=:|$)`) : new RegExp(`(?<=@|//)(${ids})(?=[:/]|$)(?![^@]*@)`),
      'localhost',
    );
  return job.steps
    .flatMap(({ env = {} }) => Object.entries(env))
    .map(([name, value]) => [name, asLocal(name, value.trimEnd())] as const)
    .filter(
      ([name, value]) =>
        NAME.test(name) &&
        // The checks run in a copy of the checkout, so each command gets such a path by itself.
        !value.includes(CHECKOUT) &&
        (ABOUT_A_SERVICE.test(name) || /localhost|127\.0\.0\.1/.test(value) || ports.includes(value)),
    )
    .map(([name, value]) => [name, isKnown(value) ? value : undefined]);
}

/** The usual ports of the servers that the setup action starts with an action, a package or the machine's own services. */
function startedBy(files: ProjectFiles, step: ToolStep): number[] {
  const lines = 'uses' in step ? [step.uses] : expandCalls(files, step.run).map(({ line }) => line);
  const names = lines.flatMap((line) =>
    'uses' in step || /\b(re)?start\b/.test(line) ? line : (line.match(SERVER_PACKAGE) ?? []),
  );
  return USUAL_PORTS.flatMap(([name, port]) => (name.test(names.join(' ')) ? port : []));
}

function exportLine(name: string, value: string): string {
  let end = 'END';
  while (value.includes(end)) end += '_';
  const text = value.includes('\n') ? `${name}<<${end}\n${value}\n${end}` : `${name}=${value}`;
  return `echo ${shellQuoted(text)} >> "$GITHUB_ENV"\n`;
}

export function servicesOf(files: ProjectFiles, jobs: JobSteps[]): Services {
  const found: Services = { names: [], steps: [], hosts: [], variables: [], notes: [] };
  const variables = new Map<string, string | undefined>();
  for (const { job, tools, commands } of jobs) {
    const started = new Map<string, Port[]>();
    for (const [id, service] of Object.entries(job.services ?? {})) {
      const { image } = service;
      const ports = portsOf(service);
      const hosts = ports.map(({ outer }) => `localhost:${outer}`);
      // Several jobs often start the same one.
      if (image === '' || hosts.some((host) => found.hosts.includes(host))) continue;
      const env = Object.entries(service.env).map(([name, value]) => `${name}=${value}`);
      const words = wordsIn(service.options);
      const obstacle =
        (!/^\w[\w-]*$/.test(id) && 'has an unusual name') ||
        // Taking the quotes out of the options can put an expression together.
        (![image, ...words, ...env].every(isKnown) && 'depends on a secret or an expression') ||
        (ports.length === 0 && 'publishes no port') ||
        ['volumes', 'credentials', 'command', 'entrypoint'].flatMap((key) =>
          service.otherKeys.includes(key) ? `has \`${key}\`` : [],
        )[0];
      if (obstacle) {
        found.notes.push(
          `CI's service \`${id}\` ${obstacle}. If the checks need it, start it in the setup action and list its port under \`allow.hosts\`.`,
        );
        continue;
      }
      started.set(id, ports);
      const name = found.steps.some((step) => step.name === `Start ${id}`) ? `${id}-${ports[0]?.outer}` : id;
      found.names.push(image);
      found.hosts.push(...hosts);
      found.steps.push({ ...startStep(name, { image, ports, env, options: words }), origin: originOf(job) });
    }
    for (const command of commands.filter(({ purpose, obstacle }) => purpose === 'containers' && !obstacle))
      found.hosts.push(...publishedBy(files, command).map((port) => `localhost:${port}`));
    found.hosts.push(...tools.flatMap((step) => startedBy(files, step)).map((port) => `localhost:${port}`));
    for (const [name, value] of started.size > 0 ? addressesIn(job, started) : [])
      variables.set(name, variables.get(name) ?? value);
  }

  const exports = [];
  for (const [name, value] of variables) {
    // The commands get these one by one instead.
    if (WITHHELD.test(name) || STEERS_US.test(name)) continue;
    if (value === undefined) {
      found.notes.push(`CI's variable \`${name}\` depends on a secret or an expression, so the checks do not get it.`);
      continue;
    }
    found.variables.push(name);
    exports.push(exportLine(name, value));
  }
  if (exports.length > 0)
    found.steps.push({
      name: 'Tell the checks where the services are',
      run: exports.join(''),
      origin: "the same jobs' variables",
    });
  return { ...found, hosts: [...new Set(found.hosts)], notes: [...new Set(found.notes)] };
}
