// The files that people attach to a text. Their web addresses take no token, so they are read through the API.
import { type Attachments, readBody } from '../attachments.js';
import type { Api } from './api.js';

const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 20_000;
/** After the project's path, or after `-/project/` and its id. */
const UPLOAD = /^\/(?:-\/project\/)?(.+?)\/uploads\/([0-9a-f]{10,32}\/[^/]+)$/;

export function gitlabUploads(api: Api): Attachments {
  const { serverUrl, project: path } = api.connection;
  const site = new URL(`${serverUrl}/`);

  const partsOf = ({ origin, pathname }: URL): string[] | null =>
    origin === site.origin && pathname.startsWith(site.pathname)
      ? UPLOAD.exec(pathname.slice(site.pathname.length - 1))
      : null;

  return {
    isHosted: (url) => partsOf(url) !== null,
    async download({ url, maxBytes, signal: outer }) {
      const [, owner = '', file] = partsOf(url) ?? [];
      const { id, path_with_namespace } = await api.readProject();
      // The token may read another project's files, which this one's readers may not.
      if (![`${id}`, path, path_with_namespace].some((name) => name.toLowerCase() === owner.toLowerCase()))
        return { why: 'belongs to another project' };
      const signal = AbortSignal.any([outer, AbortSignal.timeout(TIMEOUT_MS)]);
      try {
        let next = api.transport.urlOf(`v4/projects/${id}/uploads/${file}`);
        for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
          const response = await api.transport.fetch(next, { signal });
          const { status, headers } = response;
          if (status === 200) return await readBody(response, maxBytes);
          await response.body?.cancel();
          const location = status >= 300 && status < 400 && headers.get('location');
          if (!location) return { why: `could not be fetched (${status})` };
          // GitLab may send us on to its object storage, with a signed address. The transport sends no token there.
          next = new URL(location, next);
          if (next.protocol !== site.protocol) return { why: "leads away from GitLab's files" };
        }
        return { why: 'is redirected too often' };
      } catch {
        return { why: signal.aborted ? 'took too long to fetch' : 'could not be fetched' };
      }
    },
  };
}
