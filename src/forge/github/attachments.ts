import { z } from 'zod';
import { type Attachments, type Download, readBody, type Source } from '../attachments.js';
import type { IssueFinder } from '../tracker.js';
import { type Api, Body } from './api.js';
import { isGitHubFile } from './attachment-hosts.js';

const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 20_000;
const GUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;

type Fetched = Buffer | { why: string; status?: number };

/**
 * Downloads a file, following redirects only within GitHub's file hosts. It never sends the token: public files need
 * none, and private ones refuse it.
 */
async function fetchFile({ url, maxBytes, signal }: Download, server: URL): Promise<Fetched> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const options = { redirect: 'manual', signal: AbortSignal.any([signal, timeout]) } as const;
  try {
    for (let next = url, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (!isGitHubFile(next, server)) return { why: "leads away from GitHub's files" };
      const response = await fetch(next, { ...options, headers: { 'user-agent': 'fix-issue' } });
      const { status, headers } = response;
      if (status === 200) return await readBody(response, maxBytes);
      await response.body?.cancel();
      const location = status >= 300 && status < 400 && headers.get('location');
      if (!location) return { why: `could not be fetched (${status})`, status };
      next = new URL(location, next);
    }
    return { why: 'is redirected too often' };
  } catch {
    return { why: options.signal.aborted ? 'took too long to fetch' : 'could not be fetched' };
  }
}

export function githubAttachments(api: Api, { isPublic }: Pick<IssueFinder, 'isPublic'>): Attachments {
  const { serverUrl, owner, repo } = api.connection;
  const server = new URL(serverUrl);

  /** Finds the short-lived signed URL of a private repository's image, in the HTML that GitHub renders for the post. */
  async function findSignedUrl(url: URL, { thread, comment }: Source): Promise<URL | undefined> {
    const id = GUID.exec(url.pathname)?.[0];
    if (!id || (await isPublic(`${owner}/${repo}`))) return undefined;
    const [Rendered, mediaType] = [z.object({ body_html: Body }), { format: 'html' }];
    const { body_html } = await (comment === undefined
      ? api.get('/issues/{issue_number}', Rendered, { issue_number: thread.number, mediaType })
      : api.get('/issues/comments/{comment_id}', Rendered, { comment_id: comment, mediaType }));
    return [...body_html.matchAll(/ src="([^"]+)"/g)]
      .map(([, href = '']) => href.replaceAll('&amp;', '&'))
      .flatMap((href) => (URL.canParse(href) ? new URL(href) : []))
      .find(({ pathname }) => pathname.includes(id));
  }

  return {
    isHosted: (url) => isGitHubFile(url, server),
    async download(download) {
      const direct = await fetchFile(download, server);
      const url = 'why' in direct && direct.status === 404 && (await findSignedUrl(download.url, download.source));
      return url ? fetchFile({ ...download, url }, server) : direct;
    },
  };
}
