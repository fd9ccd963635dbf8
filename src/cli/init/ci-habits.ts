import type { WorkflowJob } from '../../forge/github/workflow-file.js';
import { collapseWhitespace } from '../../text/whitespace.js';

/** What a repository's CI does, as far as its text tells. */

const EXPRESSION = /\$\{\{\s*(.*?)\s*\}\}/g;

/** The values that a job's matrix gives a name, or a part of one such as `db.image`. */
function matrixValues({ strategy }: WorkflowJob, path: string): string[] {
  const [name = '', ...inner] = path.split('.');
  const pick = (value: unknown, key: string): unknown => (value as Record<string, unknown> | null)?.[key];
  const { matrix = {} } = strategy ?? {};
  return [matrix[name], ...[matrix.include].flat().map((row) => pick(row, name))]
    .flat()
    .map((value) => inner.reduce(pick, value))
    .filter((value) => typeof value === 'string' || typeof value === 'number')
    .map(String);
}

const byVersion = new Intl.Collator('en', { numeric: true }).compare;

/** The newest plain release, or else the first. */
function newestOf(values: string[]): string | undefined {
  return (
    values
      .filter((value) => /^\d+(\.(\d+|x))*$/.test(value))
      .sort(byVersion)
      .at(-1) ?? values[0]
  );
}

/** The text with its expressions filled in, from a matrix's first row. Undefined if only a run could, as for a secret. */
export function literal(text: string, job: WorkflowJob, known: Record<string, string> = {}): string | undefined {
  const filled = text.replace(EXPRESSION, (whole, expression: string) => {
    const [, context, name = ''] = /^(matrix|env)\.([\w.-]+)$/.exec(expression) ?? [];
    if (context === 'matrix') return matrixValues(job, name)[0] ?? whole;
    return (context === 'env' ? job.env[name] : known[expression.replace(/['"]/g, '')]) ?? whole;
  });
  return filled.includes('${{') ? undefined : filled;
}

/** What CI gives an action as one of its inputs. */
export function inputOf(ci: WorkflowJob[], action: string, input: string, form: RegExp): string | undefined {
  const valuesOf = (job: WorkflowJob, text = ''): string[] => {
    const name = /^\$\{\{\s*matrix\.([\w.-]+)\s*\}\}$/.exec(text)?.[1];
    return name ? matrixValues(job, name) : [literal(text, job) ?? ''];
  };
  const given = ci.flatMap((job) =>
    job.steps.filter(({ uses }) => uses?.startsWith(`${action}@`)).flatMap((step) => valuesOf(job, step.with[input])),
  );
  return newestOf(given.filter((value) => form.test(value)));
}

function commandsOf(ci: WorkflowJob[]): string[] {
  return ci.flatMap(({ steps }) =>
    steps.flatMap(({ run = '' }) => run.replaceAll('\\\n', ' ').split('\n')).map(collapseWhitespace),
  );
}

export const runs = (ci: WorkflowJob[], command: RegExp): boolean => commandsOf(ci).some((line) => command.test(line));

/** CI's own spelling of a command, where that is a plain line that means the same anywhere. */
export function asInCi(ci: WorkflowJob[], command: RegExp): string | undefined {
  return commandsOf(ci).find((line) => command.test(line) && /^[\w ./=,:-]{1,200}$/.test(line));
}
