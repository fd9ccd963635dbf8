// Finds the hosts that sandboxed commands may reach by default: public package registries, and those that the machine
// is configured to use.

import { readTextOrEmpty } from './paths.js';
import { registrySettingsFiles } from './settings-files.js';
import { REGISTRY_SETTINGS } from './variables.js';

export const PUBLIC_REGISTRIES = Object.values({
  javascript: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'jsr.io', 'npm.jsr.io', 'nodejs.org'],
  python: ['pypi.org', 'files.pythonhosted.org', 'conda.anaconda.org'],
  rust: ['index.crates.io', 'static.crates.io'],
  go: ['proxy.golang.org', 'sum.golang.org'],
  maven: ['repo.maven.apache.org', 'repo1.maven.org', 'maven.google.com', 'dl.google.com'],
  gradle: ['plugins.gradle.org', 'plugins-artifacts.gradle.org', 'services.gradle.org', 'downloads.gradle.org'],
  ruby: ['rubygems.org', 'index.rubygems.org'],
  dotnet: ['api.nuget.org'],
  php: ['repo.packagist.org'],
  elixir: ['repo.hex.pm', 'builds.hex.pm'],
  dart: ['pub.dev'],
  haskell: ['hackage.haskell.org'],
}).flat();

/**
 * Hosts that package managers download from, but where anybody can also upload or publish anything. Only a setup that a
 * maintainer configured or approved may reach them.
 */
export const SETUP_HOSTS = Object.values({
  gitAndTarballs: ['github.com', 'codeload.github.com', 'raw.githubusercontent.com'],
  releases: ['release-assets.githubusercontent.com', 'objects.githubusercontent.com'],
  composer: ['api.github.com'],
  largeGoModules: ['storage.googleapis.com'],
}).flat();

/** Advice on those of the blocked hosts that only a setup may reach. Empty if there are none. */
export function describeSetupHosts(blocked: string[]): string {
  const hosts = blocked.filter((host) => SETUP_HOSTS.includes(host));
  if (hosts.length === 0) return '';
  return `Only a configured or approved \`setup\` may reach ${hosts.join(', ')}, and not for a change that edits what it runs. Download there what the checks need.`;
}

const LOOPBACK = /^(localhost|127\.0\.0\.1)(:\d+)?$/;
/** Lines whose URLs are not registries: comments, XML namespaces and proxies. */
const NOT_A_REGISTRY = /^\s*([#;]|(https?[-_])?proxy\b)|xmlns|schemaLocation|\.xsd/i;

/** The hosts of the registries that this machine's package managers are configured to use. */
export function readConfiguredRegistries(environment: NodeJS.ProcessEnv): string[] {
  const lines = [
    ...Object.entries(environment).map(([name, value = '']) => (REGISTRY_SETTINGS.test(name) ? value : '')),
    ...registrySettingsFiles(environment).flatMap((file) => withoutXmlComments(readTextOrEmpty(file)).split('\n')),
  ];
  return lines
    .filter((line) => !NOT_A_REGISTRY.test(line))
    .flatMap((line) => line.match(/https?:\/\/[^\s"'<,|]+/g) ?? [])
    .flatMap((address) => {
      if (!URL.canParse(address)) return [];
      const { host, hostname, port, protocol } = new URL(address);
      // Always give a loopback host a port. Without one, it would allow every service on the machine.
      return LOOPBACK.test(hostname) && !port ? `${hostname}:${protocol === 'https:' ? 443 : 80}` : host;
    });
}

function withoutXmlComments(text: string): string {
  return text.replaceAll(/<!--.*?-->/gs, '');
}

export interface LocalService {
  host: string;
  port: number;
}

export function localServicesIn(hosts: string[]): LocalService[] {
  const services = new Map<number, LocalService>();
  for (const entry of hosts) {
    const [, host, port] = LOOPBACK.exec(entry) ?? [];
    if (host && port) services.set(Number(port.slice(1)), { host, port: Number(port.slice(1)) });
  }
  return [...services.values()];
}
