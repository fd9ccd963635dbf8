const REFERENCE = String.raw`(?:https?://([^/\s]+)/([\w.-]+/[\w.-]+)/(?:issues|pull)/|([\w-]+/[\w.-]+)?#|gh-)([1-9]\d{0,8})`;
const OPENS = new RegExp(String.raw`^${REFERENCE}(?=$|[\s:.,)])`, 'i');
/** A reference at the end counts only if it is set apart: "Crash (#12)" is that issue, and "Crash since #12" is not. */
const ENDS = new RegExp(String.raw`(?:[(\[]|(?:\s[-–—→]|:)\s)${REFERENCE}[)\]]?$`, 'i');
const MAX_READ = 1000;

/** The issue that a list item refers to. `alone` is true if the item has no other text. */
export function issueOfItem(
  text: string,
  host: string,
): { repository: string | undefined; number: number; alone: boolean } | undefined {
  const found = OPENS.exec(text.slice(0, MAX_READ)) ?? ENDS.exec(text.slice(-MAX_READ));
  if (!found) return undefined;
  const [whole, site, inAddress, repository = inAddress, number] = found;
  if ((site && site.replace(/^www\./, '') !== host) || /^\.|\/\.+$/.test(repository ?? '')) return undefined;
  return { repository, number: Number(number), alone: whole === text };
}
