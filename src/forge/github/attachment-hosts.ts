/**
 * Exact host names, since anybody can create a bucket that looks like GitHub's. `camo` is left out: it proxies any
 * host.
 */
const FILE_HOSTS = new Set([
  ...['user-images', 'private-user-images', 'cloud', 'objects', 'raw', 'gist'].map(
    (name) => `${name}.githubusercontent.com`,
  ),
  'github-production-user-asset-6210df.s3.amazonaws.com',
  'github-production-repository-file-5c1aeb.s3.amazonaws.com',
]);
const UPLOAD_PATH = /^\/(?:user-attachments\/(?:assets|files)|[\w-]+\/[\w.-]+\/(?:assets|files)\/\d+)\/./;

/**
 * Whether a URL from an issue or a redirect is a file hosted by GitHub, and so may be fetched. A `ghe.com` server keeps
 * files on subdomains.
 */
export function isGitHubFile(url: URL, server: URL): boolean {
  if (url.protocol !== server.protocol || url.port !== server.port || url.username || url.password) return false;
  if (url.hostname === server.hostname) return UPLOAD_PATH.test(url.pathname);
  if (server.hostname === 'github.com') return FILE_HOSTS.has(url.hostname);
  return url.hostname.endsWith(`.${server.hostname}`) && !/^(?:api|camo)\./.test(url.hostname);
}
