// Checks that the lines of a model's proposal come from where it says.

import { posix } from 'node:path';
import { type Document, isNode, type Node, parseAllDocuments, visit } from 'yaml';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { redact } from '../../../text/redact.js';
import { collapseWhitespace } from '../../../text/whitespace.js';
import { isKnown, originOf } from '../ci/job.js';
import { type CiFiles, valuesUnder } from './ci-files.js';
import type { Host, Service, Source } from './schema.js';

const NOT_FOR_CONTAINERS = 'It must come from a CI file or a Compose file.';

/** The text of a job in a GitHub workflow or a GitLab pipeline, and of the anchors that it uses. */
function jobText(text: string, document: Document, job: string): string[] {
  const nodes = new Set<Node>([document.getIn(['jobs', job], true), document.get(job, true)].filter(isNode));
  for (const node of nodes) visit(node, { Alias: (_place, alias) => void nodes.add(alias.resolve(document) ?? node) });
  return [...nodes].map(({ range }) => text.slice(range?.[0], range?.[2]));
}

export class Sources {
  readonly #documents = new Map<string, Document[]>();

  constructor(
    private readonly files: ProjectFiles,
    private readonly ci: CiFiles,
  ) {}

  problemWith(source: Source): string | undefined {
    const { file, job, quote } = source;
    if (this.#read(file) === undefined) return `${file} is not a file of the repository.`;
    const text = this.#citedText(source);
    if (job && !text) return `${file} has no job with the key ${job}.`;
    if (text.includes(collapseWhitespace(quote))) return undefined;
    return `The quote is not in ${job ? `the job ${job} of ` : ''}${file}.`;
  }

  /** A local port opens a service on the user's machine, so it must be one that a container publishes. */
  problemWithHost({ host, from }: Host): string | undefined {
    const text = this.#read(from.file) ?? '';
    const [, port] = /^localhost:(\d+)$/.exec(host) ?? [];
    if (!port) return text.split(/[^\w.-]/).includes(host) ? undefined : `${from.file} does not name ${host}.`;
    if (!this.#startsContainers(from.file)) return NOT_FOR_CONTAINERS;
    const published = [
      ...valuesUnder(text, /^(ports|published)$/),
      ...(text.match(/(?<= (-p|--publish)[ =])\S+/g) ?? []),
    ];
    const isPublished = published.some((each) => each.split(/\D/).includes(port));
    return isPublished ? undefined : `No container in ${from.file} publishes the port ${port}.`;
  }

  problemWithService({ image, env = {}, from }: Service): string | undefined {
    if (!this.#startsContainers(from.file)) return NOT_FOR_CONTAINERS;
    if (!Object.values(env).every(isKnown)) return 'Write the value of each expression.';
    // GitLab has the image as a service's `name`, or as the whole entry.
    const images = valuesUnder(
      this.#read(from.file) ?? '',
      from.file.startsWith('.github/') ? /^image$/ : /^(image|services|name)$/,
    );
    return images.some((each) => this.ci.fills(image, each)) ? undefined : `${from.file} has no image ${image}.`;
  }

  /** The words after "From" in a line's comment. A quote does not show that a command is CI's, so that is tested too. */
  describe(source: Source, command = ''): string {
    const isAdapted = !this.#citedText(source).includes(collapseWhitespace(command));
    const place = `${placeOf(source)}${isAdapted ? ', adapted by a model' : ''}`;
    return [place, source.note?.replace(/\.$/, '')].filter(Boolean).join('. ');
  }

  #read(file: string): string | undefined {
    return posix.normalize(file).split('/').includes('.git') ? undefined : this.files.read(file);
  }

  #startsContainers(file: string): boolean {
    return this.ci.texts.has(posix.normalize(file)) || /compose[^/]*\.ya?ml$/.test(file);
  }

  /** On one line, and redacted as the model saw it. */
  #citedText({ file, job }: Source): string {
    const text = this.#read(file) ?? '';
    if (!job) return collapseWhitespace(redact(text));
    const documents = this.#documents.get(file) ?? parseAllDocuments(text, { logLevel: 'silent' });
    this.#documents.set(file, documents);
    return collapseWhitespace(redact(documents.flatMap((document) => jobText(text, document, job)).join('\n')));
  }
}

export function placeOf({ file, job }: Source): string {
  const path = posix.normalize(file);
  return job ? originOf({ file: path, id: job }) : path.replace('.github/workflows/', '');
}
