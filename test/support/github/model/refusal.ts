export { Violation } from '../../forge/http.ts';

/** An error that GitHub itself would answer with. */
export class Refusal extends Error {
  readonly status: number;
  readonly errors?: unknown[];

  constructor(status: number, message: string, errors?: unknown[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export function invalid(resource: string, message: string): Refusal {
  return new Refusal(422, 'Validation Failed', [{ resource, code: 'custom', message }]);
}

export function found<T>(value: T | undefined, message = 'Not Found'): T {
  if (value === undefined) throw new Refusal(404, message);
  return value;
}

export function refuseLongText(resource: string, field: string, text: string | null | undefined, limit = 65_536) {
  if ([...(text ?? '')].length > limit)
    throw invalid(resource, `${field} is too long (maximum is ${limit} characters)`);
}
