// Draws Markdown as a GitHub comment. What that takes is installed on first use, and not by `npm ci`.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { gfm, gfmHtml } from 'micromark-extension-gfm';

const PACKAGES = ['github-markdown-css@5.9.0', 'micromark@4.0.3', 'playwright-core@1.66.1'];
const FOLDER = fileURLToPath(new URL('../../node_modules/.cache/pictures/', import.meta.url));
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

const FRAME = `
  body { margin: 0; padding: 8px; background: #fff; }
  .comment { border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; }
  .comment + .comment { margin-top: 12px; }
  header { padding: 8px 16px; background: #f6f8fa; border-bottom: 1px solid #d1d9e0; color: #59636e; font: 12px sans-serif; }
  .markdown-body { padding: 16px; font-size: 14px; }
  .markdown-body p { white-space: pre-line; }`;

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error('There is no Chromium on PATH. Install it, or put its path in CHROMIUM.');
  return found;
}

/** Two things that GitHub adds to GFM: alerts, and a comment's line ends, which the style sheet above keeps. */
function asOnGitHub(html) {
  const alert = (_whole, kind, rest) =>
    `<div class="markdown-alert markdown-alert-${kind.toLowerCase()}"><p class="markdown-alert-title">${kind[0]}${kind.slice(1).toLowerCase()}</p><p>${rest}</div>`;
  return html.replaceAll('<br />\n', '<br />').replace(/<blockquote>\n<p>\[!(\w+)\]\n(.*?)<\/blockquote>/gs, alert);
}

export async function openBrowser() {
  const executablePath = findChromium();
  execFileSync('npm', ['install', '--prefix', FOLDER, '--ignore-scripts', '--silent', ...PACKAGES], {
    stdio: 'inherit',
  });
  const { resolve } = createRequire(FOLDER);
  const { micromark } = await import(pathToFileURL(resolve('micromark')));
  const { default: playwright } = await import(pathToFileURL(resolve('playwright-core')));
  const style = readFileSync(resolve('github-markdown-css/github-markdown-light.css'), 'utf8');
  const browser = await playwright.chromium.launch({ executablePath, args: QUIET });
  const options = { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] };

  return {
    /** `comments` are pairs of a caption and Markdown. */
    async draw(path, { width, comments, unfolded = false }) {
      const page = await browser.newPage({ viewport: { width, height: 100 }, offline: true });
      const boxes = comments.map(([caption, markdown]) => {
        const html = asOnGitHub(micromark(markdown, options)).replaceAll(
          '<details>',
          unfolded ? '<details open>' : '$&',
        );
        return `<div class="comment"><header>${caption}</header><div class="markdown-body">${html}</div></div>`;
      });
      await page.setContent(`<!doctype html><meta charset="utf-8"><style>${style}${FRAME}</style>${boxes.join('')}`);
      await page.screenshot({ path, fullPage: true });
      await page.close();
    },
    close: () => browser.close(),
  };
}
