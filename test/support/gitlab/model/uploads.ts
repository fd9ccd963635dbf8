// Files that people attach.
import { randomBytes } from 'node:crypto';
import type { Reply } from '../../forge/http.ts';
import type { Project } from './state.ts';

/** The link in `markdown` is relative to the project, although it starts with a slash. */
export function addUpload(project: Project, name: string, content: Buffer | string) {
  const file = name.replace(/[^\p{L}\p{N}_.+-]/gu, '_');
  const key = `${randomBytes(16).toString('hex')}/${file}`;
  project.uploads.set(key, Buffer.from(content));
  const isImage = /\.(png|jpe?g|gif|webp)$/i.test(file);
  const [url, alt] = [`/uploads/${key}`, isImage ? file.replace(/\.\w+$/, '') : file];
  const markdown = `${isImage ? '!' : ''}[${alt}](${url})`;
  return { id: project.site.nextId(), alt, url, full_path: `/-/project/${project.id}${url}`, markdown };
}

export function uploadReply({ uploads }: Project, key: string): Reply | undefined {
  const body = uploads.get(key);
  return body && { status: 200, headers: { 'content-type': 'application/octet-stream' }, body };
}
