// Lists the paths that hold credentials. The sandbox hides everything by default, and these stay hidden even inside a
// folder that is made visible.

import { join } from 'node:path';
import {
  cargoHomeOf,
  configHomeOf,
  homeOf,
  listEntries,
  readTextOrEmpty,
  splitWords,
  toRealPaths,
  tryLstat,
} from './paths.js';

const IN_HOME = splitWords(`
  .ssh .gnupg .netrc .git-credentials .git-credential-cache .cache/git .password-store .vault-token .pgpass .my.cnf
  .aws .azure .oci .kube .docker .terraform.d .terraformrc .anthropic .claude .claude.json .codex
  .pypirc .gem/credentials .local/share/gem/credentials .bundle/config .composer/auth.json .hex/hex.config
  .m2/settings-security.xml .gradle/gradle.properties .cache/huggingface/token .rbenv/vars .dotnet/corefx
  .bash_history .zsh_history .local/share/fish .local/share/keyrings .mozilla
  .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .env
  .colima .lima .orbstack .rd .1password Library/Keychains Library/Cookies
`);

const IN_CONFIG_HOME = splitWords(`
  gh hub glab-cli git/credentials github-copilot anthropic gcloud doctl op sops rclone containers
  composer/auth.json pypoetry/auth.toml fish google-chrome chromium BraveSoftware
`);

/** Variables whose value is the path of a credential, a socket, or one of the runner's files. */
const PATH_VARIABLES = splitWords(`
  GITHUB_ENV GITHUB_PATH GITHUB_OUTPUT GITHUB_STATE GITHUB_STEP_SUMMARY GITHUB_EVENT_PATH
  SSH_AUTH_SOCK DOCKER_HOST CONTAINER_HOST DOCKER_CONFIG GNUPGHOME GH_CONFIG_DIR KUBECONFIG NETRC
  GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE ANTHROPIC_IDENTITY_TOKEN_FILE
  AWS_CONFIG_FILE AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE CLOUDSDK_CONFIG AZURE_FEDERATED_TOKEN_FILE
`);

const RUNNER_FILES = ['.credentials', '.credentials_rsaparams', '.runner', '.env', '_diag'];
const HOSTED_RUNNER_FOLDERS = ['runners', 'actions-runner'];
/** Homebrew keeps the data of its databases here. */
const SERVICE_DATA = ['/opt/homebrew/var', '/home/linuxbrew/.linuxbrew/var'];

/** The usual locations of credentials. `allow.paths` makes one visible only if it names that path itself. */
export function credentialPaths(environment: NodeJS.ProcessEnv): string[] {
  const { RUNNER_WORKSPACE, RUNNER_ENVIRONMENT } = environment;
  const home = homeOf(environment);
  return toRealPaths([
    ...IN_HOME.map((path) => join(home, path)),
    ...IN_CONFIG_HOME.map((path) => join(configHomeOf(environment), path)),
    ...['credentials', 'credentials.toml'].map((file) => join(cargoHomeOf(environment), file)),
    ...PATH_VARIABLES.map((name) => environment[name]?.replace(/^unix:\/\//, '')),
    ...(RUNNER_WORKSPACE ? RUNNER_FILES.map((file) => join(RUNNER_WORKSPACE, '../..', file)) : []),
    ...(RUNNER_ENVIRONMENT === 'github-hosted' ? HOSTED_RUNNER_FOLDERS.map((name) => join(home, name)) : []),
    ...SERVICE_DATA,
  ]);
}

const CREDENTIAL_FILE =
  /^(\.env(\..*)?|\.envrc|\.netrc|\.pypirc|\.git|\.git-credentials|\.ssh|\.?(credentials|secrets?|tokens?)(\.(toml|json|ya?ml|txt))?|auth\.(json|toml)|settings-security\.xml|id_(rsa|ecdsa|ed25519)|.*\.(key|p12|pfx))$/;
const SETTINGS_FILE =
  /^(\.?npmrc|\.yarnrc(\.yml)?|pip\.conf|uv\.toml|\.?(conda|mamba|gem)rc|settings\.xml|gradle\.properties|nuget\.config|config(\.(toml|json))?)$/i;
/** Folders that hold a toolchain's code, and are far too large to search. */
const CODE_FOLDER =
  /^(lib(32|64|exec)?|include|share|src|pkgs?|node_modules|gems|test|docs?|man|jmods|legal|plugins|packs|sdk|shared|Cellar|Library|CodeQL|.*-linux-gnu-.*|\.pnpm)$/;
const MAX_DEPTH = 5;
const MAX_FOLDERS = 400;

/**
 * Finds the credentials in a toolchain's folder, and the settings files that may hold one. The search is breadth-first.
 */
export function findToolchainSecrets(toolchain: string): { credentials: string[]; settings: string[] } {
  const found = { credentials: [] as string[], settings: [] as string[] };
  // In these folders, search only the top level. Below it are packages, whose test keys are not secret.
  const maxDepth = /\/(node_modules|lib[^/]*|include|share|python\d[^/]*)$/.test(toolchain) ? 0 : MAX_DEPTH;
  const folders = [{ folder: toolchain, depth: 0 }];
  for (const { folder, depth } of folders) {
    for (const entry of listEntries(folder)) {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) continue;
      // Flutter and Homebrew ask git for their own version, so a toolchain's `.git` stays visible, with its settings
      // masked.
      if (entry.name === '.git' && entry.isDirectory()) found.settings.push(join(path, 'config'));
      else if (CREDENTIAL_FILE.test(entry.name) && (entry.isFile() || /^\.|^secrets|^credentials/.test(entry.name))) {
        if (!/\/bin$/.test(folder) || entry.name.includes('.')) found.credentials.push(path);
      } else if (entry.isFile() && SETTINGS_FILE.test(entry.name)) found.settings.push(path);
      else if (
        entry.isDirectory() &&
        depth < maxDepth &&
        folders.length < MAX_FOLDERS &&
        !CODE_FOLDER.test(entry.name)
      ) {
        folders.push({ folder: path, depth: depth + 1 });
      }
    }
  }
  return found;
}

/**
 * Lists the Unix sockets that are bound to a path now. They must be hidden, since a read-only mount does not block
 * connections.
 */
export function listBoundSockets(): string[] {
  const paths = readTextOrEmpty('/proc/net/unix').match(/(?<=\d )\/.*$/gm) ?? [];
  return toRealPaths([...new Set(paths)]).filter((path) => tryLstat(path)?.isSocket());
}
