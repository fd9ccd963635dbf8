import type { Material } from '../../agent/material.js';
import type { IssueText } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import type { Comment } from '../../forge/forge.js';
import { referencesIn } from '../../text/issue/references.js';
import { visibleText } from '../../text/issue.js';
import type { Services } from '../context.js';
import { attachments } from './attachments.js';
import { discussionOf } from './discussion.js';
import { linkedIssues } from './linked-issues.js';

const MAX_NAMED = 30;

type Means = Pick<Services, 'forge' | 'progress' | 'signal'>;

/** All that surrounds an issue: its comments, and what it and they link to. The issue's own links come first. */
export async function gatherMaterial(means: Means, issue: IssueText, comments: Comment[]): Promise<Material> {
  const { forge, progress, signal } = means;
  const discussion = discussionOf(comments);
  const texts = [
    { text: visibleText(issue.body), source: { issue: issue.number } },
    ...discussion.remarks.map(({ comment, visible }) => ({ text: visible, source: { comment: comment.id } })),
  ];
  const found = texts.map(({ text, source }) => ({ source, ...referencesIn(text, forge.host ?? '') }));
  const references = forge.host ? found.flatMap(({ issues }) => issues) : [];
  const addresses = found.flatMap(({ addresses, source }) => addresses.map((address) => ({ ...address, source })));
  const linked = await linkedIssues(forge, issue.number, references);
  const attached = await attachments(forge, addresses, signal);

  const leftOut = [attached.leftOut, linked.leftOut].flatMap((lines) =>
    lines.length > MAX_NAMED ? [...lines.slice(0, MAX_NAMED), `${lines.length - MAX_NAMED} more like these`] : lines,
  );
  for (const line of leftOut) progress.note(`left out: ${line}`);
  return { discussion: discussion.text, ...linked, ...attached, leftOut };
}

/** Only the API can tell that an image is damaged, and anybody can attach one. Its refusal costs nothing. */
export async function evenWithoutPictures<T>(
  { progress }: Pick<Means, 'progress'>,
  material: Material,
  ask: (material: Material) => Promise<T>,
): Promise<T> {
  try {
    return await ask(material);
  } catch (error) {
    const isAboutPictures = error instanceof Stop && error.code === 'image-refused';
    if (!isAboutPictures || material.pictures.length === 0) throw error;
    const line = 'every image, since the model API refused one of them';
    progress.warn(`left out: ${line}`);
    return ask({ ...material, pictures: [], leftOut: [line, ...material.leftOut] });
  }
}
