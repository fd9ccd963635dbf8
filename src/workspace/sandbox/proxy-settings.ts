// Points Maven and Yarn at the sandbox's proxy. Unlike the other package managers, they ignore `HTTPS_PROXY`.

import { basename, join } from 'node:path';
import type { FileRules } from './file-rules.js';
import { toRealPath } from './paths.js';
import { readMaskedCopy } from './settings-files.js';

/** Shell lines that run before each command, since each command has its own login for the proxy. */
export const EXPORT_PROXY_SETTINGS = [
  'export YARN_HTTP_PROXY="$HTTP_PROXY" YARN_HTTPS_PROXY="$HTTPS_PROXY"',
  '[[ $HTTPS_PROXY =~ //([^:]*):([^@]*)@ ]]',
  `export SANDBOX_PROXY_USER="\${BASH_REMATCH[1]}" SANDBOX_PROXY_PASSWORD="\${BASH_REMATCH[2]}"`,
];

const COMMENT = /<!--.*?-->/gs;
const PROXIES = /<proxies\s*\/>|<proxies\s*>.*?<\/proxies\s*>/gs;
const ROOT_ELEMENT = /(<settings(?:\s[^>]*?)?)(\/?)>/;

/** Returns Maven's settings with our proxy in place of the machine's, which commands could not reach directly. */
export function withMavenProxy(settings: string, port: number): string {
  const proxies = `<proxies><proxy>
    <id>sandbox</id><protocol>http</protocol><host>127.0.0.1</host><port>${port}</port>
    <username>\${env.SANDBOX_PROXY_USER}</username><password>\${env.SANDBOX_PROXY_PASSWORD}</password>
    <nonProxyHosts>localhost|127.0.0.1</nonProxyHosts>
  </proxy></proxies>`;
  const rest = settings.replace(COMMENT, '').replace(PROXIES, '');
  return (rest.trim() ? rest : '<settings/>').replace(
    ROOT_ELEMENT,
    (_, start, isEmpty) => `${start}>${proxies}${isEmpty ? '</settings>' : ''}`,
  );
}

/**
 * Adds the proxy to Maven's settings in each of `homes`, the first of which has the user's own. It is also added to
 * those of `files` that are an installation's settings, which still apply when a project passes `--settings`.
 */
export function addMavenProxy(view: FileRules, { homes, files }: { homes: string[]; files: string[] }, port: number) {
  const build = (file: string): Buffer => {
    const rule = view.rules.get(toRealPath(file));
    const masked = rule?.kind === 'copy' ? rule.content : readMaskedCopy(toRealPath(file))?.content;
    return Buffer.from(withMavenProxy(masked?.toString('latin1') ?? '', port), 'latin1');
  };
  const content = build(join(view.home, '.m2/settings.xml'));
  for (const home of homes) view.set(join(home, '.m2/settings.xml'), { kind: 'copy', content });
  for (const file of new Set(files.filter((path) => basename(path) === 'settings.xml').map(toRealPath))) {
    const isVisible = view.rules.get(file)?.kind === 'copy' || (view.shows(file) && readMaskedCopy(file));
    if (isVisible && view.at(file)?.rule.kind !== 'writable') view.set(file, { kind: 'copy', content: build(file) });
  }
}
