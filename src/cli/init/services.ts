import type { Service, WorkflowJob } from '../../forge/github/workflow-file.js';
import { shellQuoted } from '../../text/shell-command.js';
import { WITHHELD } from '../../workspace/sandbox/variables.js';
import { literal, runs } from './ci-habits.js';
import type { SetupStep } from './stacks/stack.js';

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
const ABOUT_A_SERVICE = /^PG[A-Z]+$|(^|_)(POSTGRES(QL)?|MYSQL|MARIADB|REDIS|MONGO(DB)?|DATABASE|DB|AMQP|RABBITMQ)(_|$)/;
const NAME = /^[A-Za-z_]\w*$/;
/** What is exported reaches our own steps too. These would send their credentials to CI's service, or run code in them. */
const STEERS_US =
  /^(AWS_ENDPOINT_URL(_STS|_BEDROCK\w*)?|AWS_(EC2_METADATA|CONTAINER)_\w+|AZURE_AUTHORITY_HOST|GCE_METADATA_\w+|(HTTPS?|ALL|NO)_PROXY|GIT(HUB)?_\w+|NODE_OPTIONS|BASH_ENV|LD_\w+|PATH)$/i;
const WAIT_SECONDS = 120;

export interface Services {
  names: string[];
  steps: SetupStep[];
  hosts: string[];
  variables: string[];
  /** What CI has and the set-up action lacks. */
  notes: string[];
}

interface Port {
  outer: number;
  inner: number;
}

function portsOf({ ports }: Service, image: string, job: WorkflowJob): Port[] {
  const usual = USUAL_PORTS.find(([name]) => name.test(image))?.[1];
  return (ports ?? (usual ? [`${usual}`] : [])).flatMap((port) => {
    const [, outer, inner] = /^(?:[\d.]+:)??(?:(\d{1,5}):)?(\d{1,5})(?:\/tcp)?$/.exec(literal(port, job) ?? '') ?? [];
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
function addressesIn(job: WorkflowJob, started: Map<string, Port[]>): [string, string | undefined][] {
  const known = Object.fromEntries(
    [...started].flatMap(([id, ports]) =>
      ports.flatMap(({ outer, inner }) =>
        [`[${inner}]`, `.${inner}`].map((key) => [`job.services.${id}.ports${key}`, `${outer}`]),
      ),
    ),
  );
  const ids = [...started.keys()].join('|');
  const asLocal = (name: string, value: string): string =>
    value.replace(
      /HOST/i.test(name) ? new RegExp(`^(${ids})(?=:|$)`) : new RegExp(`(?<=@|//)(${ids})(?=[:/]|$)(?![^@]*@)`),
      'localhost',
    );
  return [job.env, ...job.steps.map(({ env }) => env)]
    .flatMap((env) => Object.entries(env))
    .map(([name, text]): [string, string | undefined, string] => {
      const value = literal(text, job, known);
      return [name, value && asLocal(name, value.trimEnd()), text];
    })
    .filter(
      ([name, value, text]) =>
        NAME.test(name) &&
        (ABOUT_A_SERVICE.test(name) || /localhost|127\.0\.0\.1|job\.services/.test(`${value} ${text}`)),
    )
    .map(([name, value]) => [name, value]);
}

function exportLine(name: string, value: string): string {
  let end = 'END';
  while (value.includes(end)) end += '_';
  const text = value.includes('\n') ? `${name}<<${end}\n${value}\n${end}` : `${name}=${value}`;
  return `echo ${shellQuoted(text)} >> "$GITHUB_ENV"\n`;
}

export function servicesOf(ci: WorkflowJob[]): Services {
  const found: Services = { names: [], steps: [], hosts: [], variables: [], notes: [] };
  const variables = new Map<string, string | undefined>();
  for (const job of ci) {
    const started = new Map<string, Port[]>();
    for (const [id, service] of Object.entries(job.services)) {
      const image = literal(service.image, job);
      const ports = portsOf(service, image ?? '', job);
      const hosts = ports.map(({ outer }) => `localhost:${outer}`);
      // Several jobs often start the same one.
      if (image === '' || hosts.some((host) => found.hosts.includes(host))) continue;
      const env = Object.entries(service.env).map(([name, value]) => literal(`${name}=${value}`, job));
      const options = literal(service.options ?? '', job);
      const words = wordsIn(options ?? '');
      // Taking the quotes out can put an expression together.
      const unquoted = words.some((word) => word.includes('${{')) ? undefined : options;
      const obstacle =
        (!/^\w[\w-]*$/.test(id) && 'has an unusual name') ||
        ([image, unquoted, ...env].includes(undefined) && 'depends on a secret or an expression') ||
        (ports.length === 0 && 'publishes no port') ||
        ['volumes', 'credentials', 'command', 'entrypoint'].flatMap((key) =>
          key in service ? `has \`${key}\`` : [],
        )[0];
      if (obstacle || !image) {
        found.notes.push(
          `CI's service \`${id}\` ${obstacle}. If the checks need it, start it in the set-up action and list its port under \`allow.hosts\`.`,
        );
        continue;
      }
      started.set(id, ports);
      const name = found.steps.some((step) => 'name' in step && step.name === `Start ${id}`)
        ? `${id}-${ports[0]?.outer}`
        : id;
      found.names.push(image);
      found.hosts.push(...hosts);
      found.steps.push(startStep(name, { image, ports, env: env as string[], options: words }));
    }
    for (const [name, value] of started.size > 0 ? addressesIn(job, started) : [])
      variables.set(name, variables.get(name) ?? value);
  }

  const exports = [];
  for (const [name, value] of variables) {
    if (WITHHELD.test(name) || STEERS_US.test(name)) {
      found.notes.push(
        `CI's variable \`${name}\` would steer fix-issue too. If a check needs it, set it in its command.`,
      );
      continue;
    }
    if (value === undefined) {
      found.notes.push(`CI's variable \`${name}\` depends on a secret or an expression, so the checks do not get it.`);
      continue;
    }
    found.variables.push(name);
    exports.push(exportLine(name, value));
  }
  if (exports.length > 0) found.steps.push({ name: 'Tell the checks where the services are', run: exports.join('') });
  if (runs(ci, /\bdocker[ -]compose\b.* up\b/))
    found.notes.push(
      'CI starts containers with Docker Compose. If the checks need them, do the same in the set-up action and list their ports under `allow.hosts`.',
    );
  return { ...found, notes: [...new Set(found.notes)] };
}
