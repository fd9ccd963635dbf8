// GitHub's OIDC service, and the services that trade its tokens for their own.
import { randomUUID } from 'node:crypto';
import { OIDC, REQUEST_TOKEN, type Vendor } from './accounts.ts';
import { bearerOf, insist, json, type Service } from './exchange.ts';

export function identityServices(lifetimeSeconds: number) {
  const audiences = new Map<string, string | null>();
  const tokens = new Map<string, { vendor: Vendor | 'google-sts'; expires: number }>();
  /** Every secret that was handed out. */
  const issued: string[] = [];

  const fresh = (kind: string) => issued[issued.push(`dummy-${kind}-${randomUUID()}`) - 1] as string;
  const grant = (vendor: Vendor | 'google-sts') => {
    const token = fresh(vendor);
    tokens.set(token, { vendor, expires: Date.now() + lifetimeSeconds * 1000 });
    return token;
  };
  const accepts = (vendor: Vendor | 'google-sts', token: string) =>
    tokens.get(token)?.vendor === vendor && (tokens.get(token)?.expires ?? 0) > Date.now();
  /** Each of GitHub's tokens works once, and only for its audience. */
  const spend = (jwt: string | null, audience: string) =>
    insist(audiences.get(jwt ?? '') === audience && audiences.delete(jwt ?? ''), `No unused token for ${audience}`);
  const expiry = () => new Date(Date.now() + lifetimeSeconds * 1000).toISOString();
  const bearer = (vendor: Vendor | 'google-sts') =>
    json({ access_token: grant(vendor), token_type: 'Bearer', expires_in: lifetimeSeconds });

  const github: Service = (request) => {
    if (bearerOf(request) !== REQUEST_TOKEN) return json({ message: 'Unauthorized' }, 401);
    insist(request.url.searchParams.has('api-version'), "The address's own query was lost");
    const value = fresh('jwt');
    audiences.set(value, request.url.searchParams.get('audience'));
    return json({ value });
  };

  const anthropic: Service = ({ body }) => {
    const asked = JSON.parse(body);
    spend(asked.assertion, 'https://api.anthropic.com');
    const named = [asked.federation_rule_id, asked.organization_id, asked.service_account_id];
    if (named.join() === Object.values(OIDC.anthropic).join()) return bearer('anthropic');
    return json({ type: 'error', error: { type: 'authentication_error', message: 'Authentication failed' } }, 401);
  };

  const openai: Service = ({ headers, body }) => {
    const asked = JSON.parse(body);
    insist(headers['content-type'] === 'application/json', 'Not JSON');
    insist(asked.grant_type === 'urn:ietf:params:oauth:grant-type:token-exchange', 'Another grant');
    insist(asked.subject_token_type === 'urn:ietf:params:oauth:token-type:jwt', 'Another kind of token');
    spend(asked.subject_token, 'https://api.openai.com/v1');
    const named = [asked.identity_provider_id, asked.service_account_id];
    if (named.join() === Object.values(OIDC.openai).join()) return bearer('openai');
    return json({ error: 'invalid_grant', error_description: 'No mapping matches.' }, 401);
  };

  const aws: Service = ({ body }) => {
    const form = new URLSearchParams(body);
    insist(form.get('Action') === 'AssumeRoleWithWebIdentity', 'Another action');
    insist(/^[\w+=,.@-]{2,64}$/.test(form.get('RoleSessionName') ?? ''), 'A bad session name');
    spend(form.get('WebIdentityToken'), 'sts.amazonaws.com');
    const xml = (text: string, status = 200) => new Response(text, { status, headers: { 'content-type': 'text/xml' } });
    if (form.get('RoleArn') !== OIDC.bedrock.role) {
      const error = '<Code>AccessDenied</Code><Message>Not authorized to assume this role</Message>';
      return xml(`<ErrorResponse><Error><Type>Sender</Type>${error}</Error></ErrorResponse>`, 403);
    }
    const token = grant('bedrock');
    const fields = { AccessKeyId: 'SESSION', SecretAccessKey: `${token}-secret`, SessionToken: token };
    const tags = Object.entries({ ...fields, Expiration: expiry() }).map(([tag, text]) => `<${tag}>${text}</${tag}>`);
    const result = `<AssumeRoleWithWebIdentityResult><Credentials>${tags.join('')}</Credentials></AssumeRoleWithWebIdentityResult>`;
    return xml(`<AssumeRoleWithWebIdentityResponse>${result}</AssumeRoleWithWebIdentityResponse>`);
  };

  const google: Service = (request) => {
    if (request.path === `/v1/projects/-/serviceAccounts/${OIDC.vertex['service-account']}:generateAccessToken`) {
      insist(accepts('google-sts', bearerOf(request)), 'Impersonation without a federated token');
      return json({ accessToken: grant('vertex'), expireTime: expiry() });
    }
    insist(request.path === '/v1/token', `Not found: ${request.path}`);
    const form = new URLSearchParams(request.body);
    spend(form.get('subject_token'), `https:${form.get('audience')}`);
    if (form.get('audience') === `//iam.googleapis.com/${OIDC.vertex.provider}`) return bearer('google-sts');
    return json({ error: 'invalid_target', error_description: 'No such pool or provider.' }, 400);
  };

  const entra: Service = ({ path, body }) => {
    const form = new URLSearchParams(body);
    insist(path === `/${OIDC.foundry.tenant}/oauth2/v2.0/token`, `Not found: ${path}`);
    insist(form.get('scope') === 'https://ai.azure.com/.default', 'Another scope');
    spend(form.get('client_assertion'), 'api://AzureADTokenExchange');
    if (form.get('client_id') === OIDC.foundry.client) return bearer('foundry');
    if (form.get('client_id') === OIDC.azure.client) return bearer('azure');
    return json({ error: 'unauthorized_client', error_description: 'No such application.' }, 400);
  };

  return { issued, accepts, github, anthropic, openai, aws, google, entra };
}
