// Checks that the lines of a model's proposal come from where it says.

import { isNode, parseAllDocuments } from 'yaml';
import { redact } from '../../../text/redact.js';
import { collapseWhitespace } from '../../../text/whitespace.js';
import { isKnown, originOf } from '../ci/job.js';
import type { CiFiles } from './ci-files.js';
import type { Host, Service, Source } from './schema.js';

const startsContainers = (file: string, ci: CiFiles): boolean =>
  ci.definitions.has(file) || /compose[^/]*\.ya?ml$/.test(file);

/** The part of a GitHub workflow or a GitLab pipeline that defines a job. */
function jobText(text: string, job: string): string | undefined {
  const node = parseAllDocuments(text, { logLevel: 'silent' })
    .flatMap((document) => [document.getIn(['jobs', job], true), document.get(job, true)])
    .find(isNode);
  return node?.range ? text.slice(node.range[0], node.range[2]) : undefined;
}

/** `text` is that of the cited file, if there is one. */
export function problemWithSource({ file, job, quote }: Source, text: string | undefined): string | undefined {
  if (text === undefined) return `${file} is not a file of the repository.`;
  const part = job ? jobText(text, job) : text;
  if (part === undefined) return `${file} has no job with the key ${job}.`;
  // The model saw the file with its secrets redacted.
  if (collapseWhitespace(redact(part)).includes(collapseWhitespace(quote))) return undefined;
  return `The quote is not in ${job ? `the job ${job} of ` : ''}${file}.`;
}

/** A local port opens a service on the user's machine, so only CI and Compose files can call for one. */
export function problemWithHost({ host, from }: Host, ci: CiFiles): string | undefined {
  const [, port] = /^localhost:(\d+)$/.exec(host) ?? [];
  if (port && !startsContainers(from.file, ci)) return 'A port must come from a CI file or a Compose file.';
  const words: string[] = from.quote.match(port ? /\d+/g : /[\w-]+(\.[\w-]+)+/g) ?? [];
  return words.includes(port ?? host) ? undefined : `The quote does not have ${port ?? host}.`;
}

export function problemWithService({ image, env = {}, health = '', from }: Service, ci: CiFiles): string | undefined {
  if (!startsContainers(from.file, ci)) return 'A service must come from a CI file or a Compose file.';
  if (![health, ...Object.values(env)].every(isKnown)) return 'Write the value of each expression.';
  const [name = ''] = image.split(':');
  return from.quote.split(/[^\w./-]/).includes(name) ? undefined : `The quote does not have ${name}.`;
}

export const describeSource = ({ file, job }: Source): string =>
  job ? originOf({ file, id: job }) : file.replace('.github/workflows/', '');
