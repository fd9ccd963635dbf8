// How a forge writes things, and where it keeps its files. None of this makes a request.
import type { Wording } from '../core/wording.js';
import type { IssueReference, ReferenceSyntax } from '../text/issue/references.js';

export interface Syntax extends ReferenceSyntax {
  /** The issues that merging a pull request with this description would close. */
  issuesClosedBy(text: string): IssueReference[];
  /** What follows the fence of a suggested change, which replaces the commented line and this many above it. */
  suggestionFence(linesAbove: number): string;
  /** The issue that the forge ties a branch of this name to, if it does so. */
  issueOfBranch?(name: string): number | undefined;
  /** Replaces the variables in a pull request template, if the forge has any. */
  fillTemplateVariables?(template: string, pull: { branch: string; base: string }): string;
}

export interface Paths {
  /** Where the configuration may be. The first that exists counts. */
  config: readonly [string, ...string[]];
  /** Where the default template for a pull request may be. The first that matches a file counts. */
  pullTemplates: readonly RegExp[];
}

export interface Conventions {
  /** How text that is posted here names commands, pull requests and the forge. */
  readonly wording: Wording;
  readonly syntax: Syntax;
  readonly paths: Paths;
}
