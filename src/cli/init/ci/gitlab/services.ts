// A GitLab job's `services`. The job reaches each by a host name, where we reach them all on localhost.

import type { CiService, Variables } from '../job.js';
import type { GitLabJob } from './keywords.js';
import { expand } from './variables.js';

/** GitLab gives every variable to every service. These are the ones that each image reads. */
const SETTINGS: [image: RegExp, names: RegExp][] = [
  [/postg|pgvector|timescale/, /^POSTGRES(QL)?_(?!HOST$|PORT$|VERSION$)/],
  [/mysql|mariadb|percona/, /^(MYSQL|MARIADB)_(?!HOST$|PORT$|VERSION$)/],
  [/mongo/, /^MONGO_INITDB_/],
  [/rabbitmq/, /^RABBITMQ_DEFAULT_/],
  [/mssql/, /^(ACCEPT_EULA|(MSSQL_)?SA_PASSWORD)$/],
];

/** An image's name without the prefix of GitLab's cache for Docker Hub. */
export const imageName = (written: string, variables: Variables): string =>
  expand(written.replace(/^\$\{?CI_DEPENDENCY_PROXY_\w+\}?\//, ''), variables);

export interface JobServices {
  services: Record<string, CiService>;
  /** Puts `localhost` where a variable's value, or a script if there is no `name`, has a service's host name. */
  onLocalhost(text: string, name?: string): string;
}

export function readServices(job: GitLabJob, variables: Variables): JobServices {
  const services: Record<string, CiService> = {};
  const hosts: string[] = [];
  for (const service of job.services) {
    const image = imageName(service.name, variables);
    // Docker in Docker. The commands that use it are left out by themselves.
    if (/^(.*\/)?docker(:|$)|\bdind\b/.test(image)) continue;
    const bare = image.replace(/@.*|:[^/]*$/, '').replace(/:\d+/, '');
    const aliases = service.alias?.split(/[\s,]+/) ?? [];
    hosts.push(...aliases, bare.replaceAll('/', '-'), bare.replaceAll('/', '__'));
    const names = SETTINGS.find(([known]) => known.test(image))?.[1];
    const settings = {
      ...Object.fromEntries(Object.entries(variables).filter(([name]) => names?.test(name))),
      ...service.variables,
    };
    services[aliases[0] ?? bare.replace(/.*\//, '')] = {
      image,
      env: Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, expand(value, variables)])),
      ports: undefined,
      options: '',
      otherKeys: service.command ? ['command'] : [],
    };
  }
  const host = `(${hosts.filter((name) => /^[\w.-]+$/.test(name)).join('|') || '(?!)'})`;
  const inAddress = new RegExp(
    `(?<=@|//|(?:-h|--host)[ =]|(?:HOST\\w*|[Hh]ost|Server)=["']?)${host}(?=[:/;\\s"']|$)(?!\\S*@)`,
    'g',
  );
  const asValue = new RegExp(`^${host}(?=:\\d|$)`);
  return {
    services,
    onLocalhost: (text, name = '') =>
      text.replace(/HOST|SERVER|ADDR/i.test(name) && asValue.test(text) ? asValue : inAddress, 'localhost'),
  };
}
