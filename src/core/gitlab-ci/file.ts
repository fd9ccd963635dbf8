// Parses one GitLab CI file. Both `init` and the protected paths read them.

import { type CollectionTag, type Document, isScalar, parseAllDocuments, visit, YAMLSeq } from 'yaml';

export const GITLAB_CI_PATH = '.gitlab-ci.yml';

/** Real files use one anchor hundreds of times, which the parser's default takes for an attack. */
const MAX_ALIASES = 100_000;

export type Mapping = Record<string, unknown>;

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A `!reference [a, b]` tag is read as a mapping with this one key, whose value is the path. */
export const REFERENCE = '!reference';

class ReferenceNode extends YAMLSeq {
  override toJSON(): never {
    return { [REFERENCE]: this.items.map(String) } as never;
  }
}

const referenceTag: CollectionTag = { tag: REFERENCE, collection: 'seq', nodeClass: ReferenceNode };

export interface CiFile {
  /** The `spec` of the header, if the file has one. */
  spec: Mapping;
  body: Mapping;
  /** Why the file is not valid YAML. The other fields then hold what could be made out. */
  error: string | undefined;
}

/** Of several merge keys in one mapping, GitLab lets the last win, and our parser the first. */
function reverseMergeKeys(document: Document): void {
  visit(document, {
    Map(_key, map) {
      const merges = map.items.filter(({ key }) => isScalar(key) && key.source === '<<');
      const reversed = [...merges];
      map.items = map.items.map((pair) => (merges.includes(pair) && reversed.pop()) || pair);
    },
  });
}

export function parseCiFile(text: string): CiFile {
  try {
    const documents = parseAllDocuments(text.replace(/\r\n?/g, '\n'), {
      customTags: [referenceTag],
      merge: true,
      uniqueKeys: false,
      logLevel: 'silent',
    });
    const values = documents.map((document) => {
      reverseMergeKeys(document);
      // The copy refuses an alias that contains itself.
      return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIASES }) ?? null));
    });
    const [first, second] = values.filter((value) => value !== null);
    const hasHeader = second !== undefined && isMapping(first) && 'spec' in first;
    const body = (hasHeader ? second : first) ?? {};
    const syntax = documents.flatMap(({ errors }) => errors)[0]?.message.replace(/:?\n.*/s, '');
    return {
      spec: hasHeader && isMapping(first.spec) ? first.spec : {},
      body: isMapping(body) ? body : {},
      error: syntax ?? (isMapping(body) ? undefined : 'It has no "key: value" lines'),
    };
  } catch (error) {
    return { spec: {}, body: {}, error: (error as Error).message.replace(/\n.*/s, '') };
  }
}
