// Moves the major tag, such as v1, to the release that is checked out. GitHub is reported to look up a called workflow's
// own actions at the tag object when the tag is annotated, which fails, so both tags must be lightweight.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const RELEASE = /^v(\d+)\.\d+\.\d+$/;

const git = (...args) => execFileSync('git', args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

function fail(message) {
  console.error(message);
  process.exit(1);
}

const [tag = ''] = process.argv.slice(2);
const [, number] = RELEASE.exec(tag) ?? fail(`"${tag}" is no release. Name it like v1.2.3.`);
const major = `v${number}`;
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
if (tag !== `v${version}`) fail(`package.json says ${version}, not ${tag}. Set the version, and release that commit.`);

// The remote is asked, since a checkout may have made its own copy of the tag.
const lines = git('ls-remote', '--tags', 'origin', `refs/tags/${major}.*`).split('\n');
const tags = new Map(lines.map((line) => line.split('\trefs/tags/').reverse()));
const head = git('rev-parse', 'HEAD');
if (tags.has(`${tag}^{}`))
  fail(`${tag} is annotated, which breaks callers who pin it. Release from a lightweight tag.`);
if (tags.get(tag) !== head) fail(`origin has no tag ${tag} at the commit that is checked out.`);

const releases = [...tags.keys()].filter((name) => RELEASE.test(name));
const newest = releases.sort(new Intl.Collator('en', { numeric: true }).compare).at(-1);
if (newest === tag) {
  try {
    git('push', '--force', 'origin', `${head}:refs/tags/${major}`);
  } catch {
    fail(
      `${major} could not be moved. Store a token with write access to Contents and Workflows as the secret RELEASE_TOKEN, and run this job again.`,
    );
  }
  console.log(`${major} is now ${tag}.`);
} else {
  console.log(`${major} stays where it is, since ${newest} is newer than ${tag}.`);
}
