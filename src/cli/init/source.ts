import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { parseGitHubRemote } from '../project/remotes.js';

const Package = z.object({
  repository: z.union([z.string(), z.object({ url: z.string() }).transform(({ url }) => url)]).catch(''),
});
const SOURCE = /^(?:github:)?([\w-]+\/\w[\w.-]*)(?:@(\w[\w./-]*))?$/;

/** Where workflows find fix-issue. With no `ref`, the example's stands. */
export interface Source {
  repository: string;
  ref: string | undefined;
}

export function sourceOf(product: string, flag: string | undefined): Source {
  const example = 'such as `--source octo/fix-issue@v1`';
  const text = flag ?? Package.parse(JSON.parse(readFileSync(join(product, 'package.json'), 'utf8'))).repository;
  const [, repository, ref] = SOURCE.exec(text) ?? [];
  if (repository) return { repository, ref };
  const address = parseGitHubRemote(text, 'https://github.com');
  if (address) return { repository: address, ref: undefined };
  if (flag !== undefined)
    throw new Stop('usage', '`--source` names no repository.', `Give OWNER/REPO[@REF], ${example}.`);
  throw new Stop(
    'usage',
    "The workflow must name the GitHub repository that hosts fix-issue, and this copy's package.json has no `repository`.",
    `Name it, ${example}.`,
  );
}
