// Finds out whether CI demands Conventional Commits in a pull request's title or in its commit messages.

import type { Workflow } from '../../../forge/github/workflow-file.js';
import { type CiJob, originOf } from './job.js';

const CONVENTIONAL =
  /semantic[-_]?(pull|pr)|conventional|commitlint|commitizen|\bcz check|cocogitto|\bfeat\b.*\bfix\b|\bfix\b.*\bfeat\b/is;
const ABOUT_TITLE = /pull_request\.title|(pr|pull.?request)[-_]?(title|name)|semantic[-_]?(pull|pr)/i;
const ABOUT_COMMITS =
  /commitlint|\bcz check|cocogitto|conventional-commits?(-check\w*)?@|conventional.commits?.lint|commit-?(message|check)/i;

export interface MessagePattern {
  pattern: string;
  origin: string;
}

export interface MessageRules {
  title?: MessagePattern;
  commit?: MessagePattern;
}

const caseFor = (text: string): string => (/commitlint|\(\?!\[A-Z\]\)/.test(text) ? ':lower' : '');

/** For a CI service whose jobs are only scripts. */
export function readScriptedMessageRules(jobs: CiJob[]): MessageRules {
  const found: MessageRules = {};
  for (const job of jobs) {
    for (const line of job.steps.flatMap((step) => ('run' in step && !step.mayFail ? step.run.split('\n') : []))) {
      if (!CONVENTIONAL.test(line) || /\b(install|add|i)\b/.test(line)) continue;
      const origin = originOf(job);
      if (line.includes('MERGE_REQUEST_TITLE')) found.title ??= { pattern: `{type}: {title${caseFor(line)}}`, origin };
      else if (ABOUT_COMMITS.test(line)) found.commit ??= { pattern: `{type}: {subject${caseFor(line)}}`, origin };
    }
  }
  return found;
}

export function readMessageRules(workflows: Workflow[]): MessageRules {
  const found: MessageRules = {};
  for (const { on, path, jobs } of workflows) {
    if (!on.pull_request && !on.pull_request_target) continue;
    for (const [id, job] of Object.entries(jobs)) {
      for (const step of [{ uses: job.uses, run: '', with: job.with, env: {} }, ...job.steps]) {
        const text = [step.uses, step.run, ...Object.values({ ...job.env, ...step.env, ...step.with })].join('\n');
        if (!CONVENTIONAL.test(text)) continue;
        const scope = step.with.requireScope === 'true' && (/^[\w/-]+$/m.exec(step.with.scopes ?? '')?.[0] ?? 'core');
        const prefix = scope ? `{type}(${scope}): ` : '{type}: ';
        const origin = `${path.split('/').at(-1)}, job ${id}${scope ? '. It requires a scope: choose yours' : ''}`;
        const lower = caseFor(text);
        const isTitle = ABOUT_TITLE.test(text);
        if (isTitle) found.title ??= { pattern: `${prefix}{title${lower}}`, origin };
        if (isTitle ? step.with.validateSingleCommit === 'true' : ABOUT_COMMITS.test(text))
          found.commit ??= { pattern: `${prefix}{subject${lower}}`, origin };
      }
    }
  }
  return found;
}
