// Recognises a failed CI check that is about the pull request's title or its commit messages, and not about its code.

const TITLE_CHECK =
  /\b(pr|mr|(pull|merge) request) ?title\b|\bsemantic( (pr|pull request|title)\b|$)|\b(check|lint|validate|test) title$|\btitle (check|lint)\b/;
const COMMIT_CHECK =
  /\bcommit ?lint$|\bconventional commits?( check)?$|\b(check|lint|validate) commits?( messages?)?$|\bcommit messages?( (check|lint))?$/;
const TITLE_COMPLAINT = /\b(pr|mr|(pull|merge) request) title\b/i;
/** commitlint ends each complaint with its rule's name. */
const COMMIT_COMPLAINT = /\[(type|subject|header|scope)-[a-z-]+\]/;

/** What to tell a person about such a check. Undefined for any other. */
export function explainMessageCheck(name: string, output: string): string | undefined {
  // A matrix's values are no part of what the job does.
  const words = name.toLowerCase().replace(/ \(.*/, '').replace(/[-_]/g, ' ');
  if (TITLE_CHECK.test(words) || TITLE_COMPLAINT.test(output))
    return 'It checks the title, which no fix changes. Edit the title, and set `patterns.title` for later work, for example to `{type}: {title}`.';
  if (COMMIT_CHECK.test(words) || COMMIT_COMPLAINT.test(output))
    return 'It checks the commit messages, which no fix changes. Reword them, and set `patterns.commit` for later work, for example to `{type}: {subject:lower}`.';
  return undefined;
}
