// Finds the commands, such as `/close`, that GitLab runs when a note or a description is saved.
import { readings, walk } from './markdown.ts';

/** Of every tier, and of every kind of issue. GitLab takes each out of the text, even where it does not apply. */
export const QUICK_ACTIONS = `
  add_child add_contacts add_email approve assign assign_reviewer award blocked_by blocks board_move checkin_reminder
  child_epic clear_health_status clear_weight clone close confidential convert_to_ticket copy_metadata
  create_merge_request done draft due duplicate epic estimate estimate_time health_status internal_note invite_email
  iteration label labels link lock merge milestone move page parent_epic promote promote_to promote_to_incident publish
  react ready reassign reassign_reviewer rebase relabel relate remove_child remove_child_epic remove_contacts
  remove_due_date remove_email remove_epic remove_estimate remove_iteration remove_label remove_milestone remove_parent
  remove_parent_epic remove_reviewer remove_time_estimate remove_time_spent remove_zoom reopen request_changes
  request_review reviewer run_pipeline set_parent severity ship shrug spend spend_time spent status submit_review
  subscribe tableflip tag target_branch timeline title todo type unapprove unassign unassign_reviewer unlabel unlink
  unlock unsubscribe weight wip zoom`
  .trim()
  .split(/\s+/);

const COMMAND = new RegExp(`^/(${QUICK_ACTIONS.join('|')})(?: (.*)|[\\t\\v\\f][ \\t\\v\\f]*)?$`, 'isu');

/** These are replaced, and the others are removed. */
const SUBSTITUTES: Record<string, string> = { shrug: '¯\\＿(ツ)＿/¯', tableflip: '(╯°□°)╯︵ ┻━┻' };

export interface QuickAction {
  name: string;
  argument: string;
}

/**
 * The commands in a text, and the text as GitLab stores it: without them, carriage returns or white space at its end.
 *
 * A command starts a line of a paragraph. Two cases are in doubt, and count as commands: a paragraph after a blank line
 * inside `<details>`, and a line that continues a quote or a list item without its `>` or its indent.
 */
export function extractQuickActions(source: string): { text: string; commands: QuickAction[] } {
  const lines = source.replaceAll('\r', '').split('\n');
  const active = lines.some((line) => COMMAND.test(line)) ? findActiveLines(lines) : new Set<number>();
  const commands: QuickAction[] = [];
  const remaining: string[] = [];
  let removed = false;
  for (const [index, line] of lines.entries()) {
    const [, typed, argument = ''] = (active.has(index) && COMMAND.exec(line)) || [];
    const name = typed?.toLowerCase();
    if (name) commands.push({ name, argument: argument.trim() });
    if (name && SUBSTITUTES[name]) remaining.push(`${argument} ${SUBSTITUTES[name]}`.trimStart());
    // A blank line after a command goes with it.
    else if (!name && !(removed && line === '')) remaining.push(line);
    removed = name !== undefined && !SUBSTITUTES[name];
  }
  return { text: stripEnd(remaining.join('\n')), commands };
}

/** The indexes of the lines that are in a paragraph, and do not start between two backticks. */
function findActiveLines(lines: string[]): Set<number> {
  const active = new Set<number>();
  for (const { tree, from } of readings(lines)) {
    for (const { type, position } of walk(tree)) {
      if (type !== 'paragraph' || !position) continue;
      const first = from + position.start.line - 1;
      const paragraph = lines.slice(first, from + position.end.line).join('\n');
      // GitLab pairs backticks as they come, which is not how Markdown finds code.
      const masked = paragraph.replace(/`.+?`/gs, (code) => code.replace(/[^\n]/g, 'x'));
      for (const [offset, line] of masked.split('\n').entries()) if (line.startsWith('/')) active.add(first + offset);
    }
  }
  return active;
}

/** Ruby strips only ASCII white space and null bytes, where `trimEnd` would also take a no-break space. */
function stripEnd(text: string): string {
  let end = text.length;
  while (end > 0 && ' \t\n\v\f\0'.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}
