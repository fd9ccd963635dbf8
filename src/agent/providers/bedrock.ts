import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { FetchHttpHandler } from '@smithy/fetch-http-handler';
import type { Provider } from '../../core/config/providers.js';
import { registerSecret } from '../../text/redact.js';
import { envVariable, parseUrlVariable } from '../access.js';
import type { Client, ClientSettings } from './connection.js';
import { cacheUntilExpiry, fetchIdentityToken, SIGN_IN_TIMEOUT_MS } from './sign-in.js';

export function createBedrockClient({
  provider,
  credential,
  access,
  options,
}: ClientSettings<Provider<'bedrock'>>): Client {
  const address = (name: string): string | undefined => parseUrlVariable(name, envVariable(access, name));
  const shared = { ...options, awsRegion: provider.region, baseURL: address('ANTHROPIC_BEDROCK_BASE_URL') };
  if (credential.kind === 'key') {
    const [, awsAccessKey, awsSecretKey] = /^([A-Z\d]{16,}):(.+)$/.exec(credential.value) ?? [];
    if (!awsAccessKey || !awsSecretKey) return new AnthropicBedrock({ ...shared, apiKey: credential.value });
    registerSecret(awsSecretKey);
    return new AnthropicBedrock({ ...shared, apiKey: null, awsAccessKey, awsSecretKey });
  }
  if (credential.kind !== 'oidc') return new AnthropicBedrock(shared);

  const clientConfig = {
    region: provider.region,
    endpoint: address('AWS_ENDPOINT_URL_STS'),
    maxAttempts: 1,
    // The default handler does not use `fetch`, and so would ignore the proxy.
    requestHandler: new FetchHttpHandler({
      requestTimeout: SIGN_IN_TIMEOUT_MS,
      requestInit: () => ({ redirect: 'manual' }),
    }),
  };
  const assumeRole = cacheUntilExpiry(async () => {
    const { fromWebToken } = await import('@aws-sdk/credential-providers');
    const token = await fromWebToken({
      roleArn: provider.oidc?.role as string,
      roleSessionName: `fix-issue-${envVariable(access, 'GITHUB_RUN_ID') ?? 'run'}`,
      webIdentityToken: await fetchIdentityToken(access, 'sts.amazonaws.com'),
      clientConfig,
    })();
    for (const secret of [token.secretAccessKey, token.sessionToken]) registerSecret(secret);
    return { token, expires: token.expiration?.getTime() ?? 0 };
  });
  return new AnthropicBedrock({ ...shared, apiKey: null, providerChainResolver: async () => assumeRole });
}
