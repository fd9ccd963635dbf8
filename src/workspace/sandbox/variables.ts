// The allow-list of environment variables that commands receive.

function anyOf(words: string): RegExp {
  return new RegExp(`^(${words.trim().replaceAll('*', '.*').split(/\s+/).join('|')})$`);
}

const BASICS = anyOf('PATH HOME USER LOGNAME LANG LANGUAGE LC_* TZ XDG_CONFIG_HOME XDG_DATA_HOME');

const TOOLCHAINS = anyOf(`
  NODE_PATH NVM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL COREPACK_ENABLE_* COREPACK_INTEGRITY_KEYS PLAYWRIGHT_BROWSERS_PATH
  VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONDONTWRITEBYTECODE UV_PYTHON*
  CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE GOROOT GOPATH GOFLAGS GOTOOLCHAIN CGO_*
  JAVA_HOME* M2_HOME MAVEN_HOME GRADLE_HOME ANDROID_HOME ANDROID_SDK_ROOT DOTNET_ROOT
  GEM_HOME GEM_PATH RBENV_ROOT RBENV_VERSION ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR SDKMAN_DIR FNM_DIR NODENV_ROOT GOENV_ROOT
  CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH
  SDKROOT DEVELOPER_DIR
`);

export const CERTIFICATES = anyOf(`
  SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT
  GIT_SSL_CAINFO CARGO_HTTP_CAINFO DENO_CERT npm_config_cafile NPM_CONFIG_CAFILE
`);

export const REGISTRY_SETTINGS = anyOf(`
  npm_config_registry NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY
  PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL
  CARGO_REGISTRIES_*_INDEX GOPROXY
`);

// The sandbox replaces the proxy settings with its own.
const NETWORK = anyOf(`
  HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy PIP_TRUSTED_HOST GOPRIVATE GONOSUMDB GOSUMDB
`);

/** Our own credentials and the runner's control files. No configuration can pass these on. */
export const WITHHELD = anyOf(`
  FIX_ISSUE_* INPUT_* ACTIONS_* STATE_* ANTHROPIC_* AWS_BEARER_TOKEN_BEDROCK GH_TOKEN GH_ENTERPRISE_TOKEN GITHUB_TOKEN
  GITLAB_TOKEN GITHUB_ENV GITHUB_PATH GITHUB_OUTPUT GITHUB_STATE GITHUB_STEP_SUMMARY
`);

/** Variables that point at settings files, of which the sandbox shows masked copies. */
const SETTINGS_FILES = anyOf('NPM_CONFIG_USERCONFIG PIP_CONFIG_FILE');

const DEFAULTS = [BASICS, TOOLCHAINS, CERTIFICATES, REGISTRY_SETTINGS, SETTINGS_FILES, NETWORK];

/**
 * The variables that a command gets. Those in `named` are passed unchanged, and the defaults lose any login in a URL.
 */
export function allowedVariables(environment: NodeJS.ProcessEnv, named: string[]): Record<string, string> {
  const allowed: Record<string, string> = { CI: 'true', TERM: 'dumb', GIT_TERMINAL_PROMPT: '0' };
  for (const [name, value] of Object.entries(environment)) {
    if (value === undefined || WITHHELD.test(name)) continue;
    if (named.includes(name)) allowed[name] = value;
    else if (DEFAULTS.some((group) => group.test(name))) allowed[name] = withoutLogin(name, value);
  }
  return allowed;
}

function withoutLogin(name: string, value: string): string {
  // A proxy is often given with no scheme.
  return /^https?_proxy$/i.test(name) ? value.replace(/[^/]*@/, '') : value.replaceAll(/(?<=:\/\/)[^/\s]*@/g, '');
}
