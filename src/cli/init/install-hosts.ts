// Finds the hosts that a project's packages come from, where the sandbox does not open them by itself.

import type { ProjectFiles } from '../../features/doctor/project-files.js';
import { PUBLIC_REGISTRIES, SETUP_HOSTS } from '../../workspace/sandbox/hosts.js';

const NODE_LOCKS = ['pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'package-lock.json'];
/** A name in a lock file, and the hosts that its install script downloads from. */
const DOWNLOADS = {
  '@prisma/engines': ['binaries.prisma.sh'],
  '@cypress/xvfb': ['download.cypress.io', 'cdn.cypress.io'],
};
/** The part of each file that names registries. */
const REGISTRIES: Record<string, RegExp> = {
  Gemfile: /^\s*source .*/gm,
  '.npmrc': /^[^#;\n]*registry *=.*/gm,
  '.yarnrc.yml': /^ *npmRegistryServer:.*/gm,
  'pyproject.toml': /^\[\[tool\.(uv\.index|(poetry|pdm)\.source)\]\](\n(?!\[|publish-url).*)*/gm,
  'pom.xml': /<(pluginR|r)epositories>.*?<\/\w+epositories>/gs,
  'nuget.config': /<packageSources>.*?<\/packageSources>/gs,
  'NuGet.Config': /<packageSources>.*?<\/packageSources>/gs,
};

export function installHosts(files: ProjectFiles): string[] {
  const parts = Object.entries(REGISTRIES).flatMap(
    ([path, part]) =>
      files
        .read(path)
        ?.replace(/<!--.*?-->/gs, '')
        .match(part) ?? [],
  );
  const named = [...parts.join('\n').matchAll(/https:\/\/([a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]+)(?=[/"'<\s]|$)/g)];
  const locks = NODE_LOCKS.map((name) => files.read(name) ?? '');
  const downloads = Object.entries(DOWNLOADS).flatMap(([name, hosts]) =>
    locks.some((lock) => lock.includes(name)) ? hosts : [],
  );
  return [...new Set([...named.map(([, host = '']) => host), ...downloads])].filter(
    (host) => ![...PUBLIC_REGISTRIES, ...SETUP_HOSTS].includes(host),
  );
}
