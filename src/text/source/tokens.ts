// Reads source code as the tokens that its compiler would see, so that comments and formatting can be told from code.

import type { Token, TokenStream } from 'prismjs';
import { type Language, languageOf, tokenize } from './grammars.js';

export interface CodeToken {
  text: string;
  /** The first and last line that it is on, counted from 1. */
  line: number;
  lastLine: number;
  /** The white space before it, since the last token or line break. */
  space: string;
  isString: boolean;
}

/** Larger files are compared line by line, since every hunk reads the whole file again. */
const MAX_TOKENIZED_LENGTH = 400_000;
const COMMENT_TYPE = /^(?:comment|doc-comment|doc)$/;
const STRING_TYPE = /string|^(?:char|regex|regex-literal|command-literal|scalar|heredoc|attr-value|cdata)$/;
/** Comments that a compiler or an interpreter acts on. */
const DIRECTIVE = /^(?:#!|\/\/go:|\/\/ \+build|#.*\b(?:frozen_string_literal:|coding[:=])|\{-#|\/\*\*? *@jsx)/;
const PIECE = /[ \t\r\f]+|\n|[\w$\x80-\uffff]+|[\s\S]/g;
const EITHER_QUOTE = ['javascript', 'typescript', 'python', 'ruby', 'dart', 'lua', 'css', 'scss'];
/** Where `(a,)` is not `(a)`. */
const HAS_TUPLES = ['python', 'rust', 'julia'];
const OPTIONAL_SEMICOLONS = ['javascript', 'typescript'];
const ENDS_BEFORE_LINE_BREAK = /^(?:return|throw|yield|break|continue)$/;

export const opens = ({ text }: CodeToken): boolean => /^[([{]$/.test(text);
export const closes = ({ text }: CodeToken): boolean => /^[)\]}]$/.test(text);
const isWord = ({ text, isString }: CodeToken): boolean => isString || /^[\w$\x80-\uffff]/.test(text);

function textOf(stream: TokenStream): string {
  if (typeof stream === 'string') return stream;
  return Array.isArray(stream) ? stream.map(textOf).join('') : textOf(stream.content);
}

/** The tokens of a text with LF line ends, without its comments and docstrings. */
function readTokens(text: string, language: Language): CodeToken[] {
  const tokens: CodeToken[] = [];
  let [line, space] = [1, ''];
  const skip = (skipped: string): void => {
    line += skipped.split('\n').length - 1;
  };
  const add = (whole: string, isString = false): void => {
    const first = line;
    skip(whole);
    tokens.push({ text: whole, line: first, lastLine: line, space, isString });
    space = '';
  };
  function visit(stream: TokenStream): void {
    if (Array.isArray(stream)) for (const part of stream) visit(part);
    else if (typeof stream !== 'string') visitToken(stream);
    else {
      for (const [piece] of stream.matchAll(PIECE)) {
        if (piece === '\n') [line, space] = [line + 1, ''];
        else if (/^[ \t\r\f]/.test(piece)) space += piece;
        else add(piece);
      }
    }
  }
  function visitToken({ type, content }: Token): void {
    const whole = textOf(content);
    if (COMMENT_TYPE.test(type)) (DIRECTIVE.test(whole) ? add : skip)(whole);
    else if (STRING_TYPE.test(type)) add(whole, true);
    else if (type === 'operator') add(whole);
    else if (type === 'selector') add(whole.replace(/\s+/g, ' '));
    else visit(content);
    // A preprocessor directive ends with its line.
    if (type === 'macro') tokens.push({ text: '\n', line, lastLine: line, space: '', isString: false });
  }
  visit(tokenize(text, language));
  return language.name === 'python' ? withoutDocstrings(tokens) : tokens;
}

/** In Python, a string that is a whole statement does nothing. */
function withoutDocstrings(tokens: CodeToken[]): CodeToken[] {
  let depth = 0;
  return tokens.filter((token, index) => {
    depth += Number(opens(token)) - Number(closes(token));
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    const isAlone = before?.lastLine !== token.line && before?.text !== '\\' && after?.line !== token.lastLine;
    return !(token.isString && depth === 0 && isAlone && !/^r?f/i.test(token.text));
  });
}

/** A file's tokens. In an unknown language, each line that is not blank is one token. */
export function codeTokens(path: string, text: string): CodeToken[] {
  const language = text.length <= MAX_TOKENIZED_LENGTH && languageOf(path, text);
  if (language) return readTokens(text, language);
  return text
    .split('\n')
    .map((line, index) => ({ text: line, line: index + 1, lastLine: index + 1, space: '', isString: true }))
    .filter((token) => token.text.trim() !== '');
}

/** Tracks indentation as a depth, so that its width does not matter. A width that matches no open block is marked. */
function indentationDepth(widths: number[], width: number): string {
  if (width > (widths.at(-1) ?? 0)) widths.push(width);
  while (width < (widths.at(-1) ?? 0)) widths.pop();
  return `\n${widths.length}${width === (widths.at(-1) ?? 0) ? '' : '?'}`;
}

/** What the white space between two tokens means, if anything. `inside` is the innermost open bracket. */
function separator(language: Language, [before, token]: [CodeToken, CodeToken], inside = '', widths: number[]): string {
  const { layout, name } = language;
  if (layout === 'free') return '';
  if (before.lastLine === token.line) return layout === 'spaces' && token.space ? ' ' : '';
  if (layout === 'spaces') return name === 'yaml' ? indentationDepth(widths, token.space.length) : '\n';
  if (inside === '(' || inside === '[' || (inside && name === 'python') || before.text === '\\') return '';
  if (layout === 'indentation') return indentationDepth(widths, token.space.length);
  if (ENDS_BEFORE_LINE_BREAK.test(before.text)) return token.text === ';' ? '' : ';';
  const couldEnd = isWord(before) || closes(before) || /^(?:\+\+|--)$/.test(before.text);
  const couldStart = isWord(token) || (!OPTIONAL_SEMICOLONS.includes(name) && /^[-+*&@([]$/.test(token.text));
  return couldEnd && couldStart ? ';' : '';
}

/** Drops the semicolons that a formatter may add or remove: those next to a closing brace, and the last. */
function withoutOptionalSemicolons(parts: string[]): string[] {
  return parts.filter(
    (part, index) => part !== ';' || !(parts[index - 1] === '}' || (parts[index + 1] ?? '}') === '}'),
  );
}

/** A text that is the same for two versions of a file if they differ only in comments and formatting. */
export function codeSignature(path: string, text: string): string {
  const language = text.length <= MAX_TOKENIZED_LENGTH && languageOf(path, text);
  const tokens = codeTokens(path, text);
  if (!language) return JSON.stringify(tokens.map((token) => token.text));
  const parts: string[] = [];
  const brackets: { text: string; commas: number }[] = [];
  const widths: number[] = [];
  for (const [index, token] of tokens.entries()) {
    const [before, after, inside] = [tokens[index - 1], tokens[index + 1], brackets.at(-1)];
    if (before) parts.push(separator(language, [before, token], inside?.text, widths));
    if (opens(token)) brackets.push({ text: token.text, commas: 0 });
    if (closes(token)) brackets.pop();
    if (token.text === ',' && inside) {
      const mayMakeTuple = ++inside.commas === 1 && inside.text !== '{' && HAS_TUPLES.includes(language.name);
      if (after && closes(after) && before?.text !== ',' && !mayMakeTuple && language.layout !== 'spaces') continue;
    }
    const isPlainString = EITHER_QUOTE.includes(language.name) && /^'[^'"\\#]*'$/.test(token.text);
    parts.push(isPlainString ? `"${token.text.slice(1, -1)}"` : token.text);
  }
  const code = parts.filter(Boolean);
  return JSON.stringify(OPTIONAL_SEMICOLONS.includes(language.name) ? withoutOptionalSemicolons(code) : code);
}
