// What people write on GitLab that only GitLab gives a meaning to, turned into ordinary Markdown.
import { descendants, parseMarkdown, rangeOf } from '../../text/markdown.js';

const INAPPLICABLE = /^\[~\]\s+/;
const TEMPLATE_VARIABLE =
  /%\{(source_branch|target_branch|all_commits|co_authored_by|first_commit|first_multiline_commit(?:_description)?)\}/g;

/** GitLab shows a task with `[~]` struck out, since it does not apply. On other forges that mark often means "begun". */
export function strikeInapplicableTasks(markdown: string): string {
  if (!markdown.includes('[~]')) return markdown;
  const tasks = [...descendants(parseMarkdown(markdown))].flatMap((node) =>
    node.type === 'listItem' && node.children[0]?.type === 'paragraph' ? rangeOf(node.children[0]) : [],
  );
  let [result, copiedTo] = ['', 0];
  for (const { start, end } of tasks) {
    const task = markdown.slice(start, end);
    if (!INAPPLICABLE.test(task)) continue;
    result += `${markdown.slice(copiedTo, start)}[x] <s>${task.replace(INAPPLICABLE, '')}</s>`;
    copiedTo = end;
  }
  return result + markdown.slice(copiedTo);
}

/** Only GitLab's web form fills these in. Those for commit messages are dropped, since our own text says the same. */
export function fillTemplateVariables(template: string, { branch, base }: { branch: string; base: string }): string {
  const values: Record<string, string> = { source_branch: branch, target_branch: base };
  return template.replace(TEMPLATE_VARIABLE, (_variable, name: string) => values[name] ?? '');
}
