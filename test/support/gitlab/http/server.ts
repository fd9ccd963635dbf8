import { type HttpRequest, jsonReply, reportViolation, Violation } from '../../forge/http.ts';
import type { Traffic } from '../../forge/traffic.ts';
import { Refusal } from '../model/refusal.ts';
import type { Site } from '../model/state.ts';
import type { Incoming } from './exchange.ts';
import { gitService } from './git.ts';
import { graphqlService } from './graphql.ts';
import { restService } from './rest.ts';
import { webService } from './web.ts';

export async function serve(site: Site, traffic: Traffic, request: HttpRequest) {
  const { method, url, headers } = request;
  const prefix = new URL(site.url).pathname.replace(/\/$/, '');
  if (!url.pathname.startsWith(`${prefix}/`)) throw new Violation(`this GitLab is under ${prefix}`);
  const secret = headers['private-token']?.toString() ?? /^Bearer (.*)/i.exec(headers.authorization ?? '')?.[1];
  const incoming: Incoming = { ...request, path: url.pathname.slice(prefix.length), secret };

  const exchange =
    (await graphqlService(site, incoming)) ??
    (await restService(site, incoming)) ??
    (await gitService(site, incoming)) ??
    (await webService(site, incoming));
  if (!exchange) throw new Violation('the test double serves nothing here');
  const { route, write, input: body } = exchange;
  const actor = site.tokens.get(exchange.secret ?? secret ?? '')?.user;
  const path = url.pathname + url.search;

  return traffic.pass({ method, route, path, body, write, actor, status: 0 }, async () => {
    try {
      return await exchange.answer();
    } catch (error) {
      if (error instanceof Refusal) return jsonReply(error.status, error.body);
      return reportViolation(site.violations, `${method} ${path}`, error);
    }
  });
}
