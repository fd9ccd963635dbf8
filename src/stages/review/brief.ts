import parseDiff from 'parse-diff';
import type { ReviewBrief } from '../../agent/roles/reviewer.js';
import { type NotesContext, readGuidesAndNotes } from '../../context/notes.js';
import type { ReviewOrder } from '../../core/results/index.js';
import { type Candidate, type Finding, locateQuote } from '../../core/review/findings.js';
import { suggestionLastLine } from '../../core/review/suggestion.js';
import { type Patch, patchesOf } from '../../text/diff-parts.js';
import { redact } from '../../text/redact.js';
import { withoutMarks } from '../../text/visible-diff.js';
import { readReviewedDiff } from '../../workspace/diff/reviewed-diff.js';
import type { Repository } from '../../workspace/git/repository.js';
import { readCustomLenses } from '../../workspace/project/custom-lenses.js';
import { describeLayout } from '../../workspace/project/guides.js';
import { findTestChanges } from '../../workspace/proof/test-changes.js';

/** Gathers what reviewers read. Guides and lenses come from the base, so that a change cannot alter its own review. */
export async function buildReviewBrief(context: NotesContext, order: ReviewOrder): Promise<ReviewBrief> {
  const { workspace, forge } = context;
  const repository = await workspace.requireClone();
  const { base, head, tip: rules = base } = order;
  for (const commit of [base, head, rules]) await repository.fetchCommit(commit);
  const [ownLenses, { patches, leftOut, lockFiles }, testChanges, files] = await Promise.all([
    readCustomLenses(repository, rules, forge.paths.config),
    readReviewedDiff(repository, workspace.folder, { base, head, rules }),
    findTestChanges(repository, order, order.exam?.checks ?? []),
    repository.listFiles(head),
  ]);
  const changed = patches.map(({ path }) => path);
  return {
    order,
    diff: patches.map(({ text }) => text).join(''),
    leftOut,
    lockFiles,
    ownLenses,
    testChanges,
    history: workspace.historyOf(base),
    guides: { ...(await readGuidesAndNotes(context, rules, { paths: changed })), layout: describeLayout(files) },
  };
}

/**
 * Finds the line that a finding quotes. Undefined when the quotation is not in the file, before or after the change.
 * `brief` has the whole diff, which says where a comment can go. With `later`, what the push removed can be quoted too.
 */
export async function locateFinding(
  repository: Repository,
  brief: ReviewBrief,
  reported: Finding,
  later?: ReviewBrief,
): Promise<Pick<Candidate, 'file' | 'line' | 'quote' | 'inDiff' | 'lastLine'> | undefined> {
  const finding = { ...reported, quote: withoutMarks(reported.quote) };
  const file = finding.file.replace(/^\.\//, '');
  const contentAt = async (commit: string, path = file): Promise<string> =>
    redact((await repository.readFile(commit, path)) ?? '');
  const content = await contentAt(brief.order.head);
  const line = locateQuote(content, finding.quote, finding.line);
  const patch = (): Patch | undefined => patchesOf(brief.diff).find(({ path }) => path === file);
  if (line === undefined) {
    const { text = '', oldPath = file } = patch() ?? {};
    const before = await contentAt(brief.order.base, oldPath);
    // A lock file's summary and a submodule's commit can be quoted too. They are not lines of a file.
    const isOnlyInDiff = brief.lockFiles.includes(file) || content + before === '';
    if (isOnlyInDiff && locateQuote(redact(text), finding.quote, 1))
      return { file, line: finding.line, quote: finding.quote, inDiff: false };
    const removed = locateQuote(before, finding.quote, finding.line);
    if (removed !== undefined) return { file, line: removed, quote: finding.quote, inDiff: false };
    if (!later?.since) return undefined;
    const push = { ...later, order: { ...later.order, base: later.since.head } };
    return locateFinding(repository, push, reported);
  }
  const [, indent = '', code = ''] = /^([ \t]{0,80})(.*)/.exec(content.split('\n')[line - 1] ?? '') ?? [];
  const quote = finding.quote.startsWith(code.trim()) ? indent + finding.quote : finding.quote;
  const chunks = parseDiff(patch()?.text)[0]?.chunks ?? [];
  const hunk = chunks.find(({ newStart, newLines }) => line >= newStart && line < newStart + newLines);
  if (!hunk) return { file, line, quote, inDiff: false };
  const lastShown = hunk.newStart + hunk.newLines - 1;
  return { file, line, quote, inDiff: true, lastLine: suggestionLastLine(finding, { content, line, lastShown }) };
}
