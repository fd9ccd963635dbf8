import { readFileSync } from 'node:fs';

export function caseFile(name: string): string {
  return readFileSync(new URL(`../../cases/${name}`, import.meta.url), 'utf8');
}

export function casesIn<Case>(name: string): Case[] {
  return caseFile(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Case);
}

export const logCases = casesIn<{ file: string; must_contain: string[] }>('logs.jsonl');
