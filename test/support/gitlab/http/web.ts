// Uploads at their web addresses. These take no token, so a private project's lead to the sign-in page.
import { type Reply, textReply } from '../../forge/http.ts';
import { findProject } from '../model/state.ts';
import { uploadReply } from '../model/uploads.ts';
import type { Service } from './exchange.ts';

const HTML = { 'content-type': 'text/html; charset=utf-8' };

export const webService: Service = (site, { method, path }) => {
  if (method !== 'GET') return undefined;
  if (path === '/users/sign_in')
    return { route: 'web sign-in', write: false, answer: () => textReply(200, '<title>Sign in</title>', HTML) };
  const [, name, key = ''] = /^\/(?:-\/project\/)?(.+?)\/uploads\/(\w+\/[^/]+)$/.exec(path) ?? [];
  if (!name) return undefined;

  function answer(): Reply {
    const project = findProject(site, name as string);
    if (project?.settings.visibility !== 'public')
      return { status: 302, headers: { location: `${site.url}/users/sign_in` } };
    return uploadReply(project, decodeURIComponent(key)) ?? textReply(404, '<title>Not Found</title>', HTML);
  }

  return { route: 'web upload', write: false, answer };
};
