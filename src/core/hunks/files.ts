// Which changed files are source, and so have hunks that a test should notice.

import picomatch from 'picomatch';
import { checkPartsOf } from '../checks/check-definitions.js';
import { isManifest } from '../checks/manifests.js';
import { definesChecks, isCodeFile } from '../checks/test-files.js';

const isInDocsFolder = picomatch(['{doc,docs,example,examples,man,.changeset,changelog.d}/**'], { dot: true });
const isProse = picomatch(
  [
    '**/*.{md,mdx,markdown,rst,adoc,rdoc,pod,txt,[1-9]}',
    '**/{README,CHANGE,HISTORY,NEWS,AUTHORS,CONTRIBUT,LICEN[CS]E,COPYING,NOTICE}*',
  ],
  { dot: true },
);
const isToolSetting = picomatch(
  ['**/.*', '**/.*/**', '**/{Dockerfile*,setup.py,mix.exs,*.config.{js,cjs,mjs,ts,mts},*.snap}'],
  { dot: true },
);

/** Build output that is committed. */
export const isBundle: (path: string) => boolean = picomatch(['**/dist/**', '**/*.min.{js,css}', '**/*.{js,css}.map'], {
  dot: true,
});
const isVendored = picomatch(['{vendor,third_party}/**', '**/node_modules/**'], { dot: true });

/** Sorts a file that is not a test. `other` files can change what the tests do, but are not taken out. */
export function kindOfFile(path: string): 'source' | 'docs' | 'other' {
  if (isManifest(path) || definesChecks(path) || checkPartsOf(path)) return 'other';
  if (isInDocsFolder(path) || (isProse(path) && !isCodeFile(path))) return 'docs';
  return isToolSetting(path) || isBundle(path) || isVendored(path) ? 'other' : 'source';
}
