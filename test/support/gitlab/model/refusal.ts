import type { Json } from '../../forge/http.ts';

/** An error that GitLab itself would answer with. */
export class Refusal extends Error {
  readonly status: number;
  readonly body: Json;

  /** The body is `{ message }`, unless one is given. */
  constructor(status: number, message: Json, body: Json = { message }) {
    super(typeof message === 'string' ? message : JSON.stringify(message));
    this.status = status;
    this.body = body;
  }
}

export const unauthorized = () => new Refusal(401, '401 Unauthorized');
export const forbidden = (reason?: string) => new Refusal(403, reason ? `403 Forbidden - ${reason}` : '403 Forbidden');
export const badRequest = (reason: string) => new Refusal(400, `400 Bad request - ${reason}`);

export function found<T>(value: T | undefined | null | false, what?: string): T {
  if (value === undefined || value === null || value === false)
    throw new Refusal(404, what ? `404 ${what} Not Found` : '404 Not found');
  return value;
}
