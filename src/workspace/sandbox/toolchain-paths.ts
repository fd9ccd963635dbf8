// Lists where version managers and installers keep toolchains. These are visible even if they are not on the PATH,
// since a project's settings may choose any installed version.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cacheHomeOf, cargoHomeOf, dataHomeOf, homeOf, splitWords } from './paths.js';
import { findUserSitePackages } from './python-packages.js';

const IN_HOME = splitWords(`
  .nvm .volta .fnm .nodenv .bun/bin .bun/install/global .deno/bin
  .pyenv .rye .sdkman .jenv .jabba .jdks .asdf .proto .local/state/mise
  .rbenv .rvm .rubies .gem/ruby .goenv .gvm .ghcup .opam .phpenv .plenv .swiftly .juliaup .nix-profile
  .tool-versions .nvmrc .node-version .python-version .ruby-version .java-version
  Library/Java/JavaVirtualMachines
`);
const IN_DATA_HOME = splitWords('mise fnm uv/python gem/ruby pdm/python pypoetry/python swiftly');
/** Browsers that test tools have installed. They could not be downloaded in the sandbox. */
const IN_CACHE_HOME = splitWords('ms-playwright Cypress puppeteer');
const SYSTEM_WIDE = splitWords('/opt/homebrew /home/linuxbrew/.linuxbrew');

const TOOLCHAIN_VARIABLE = new RegExp(
  `^(${splitWords(`
    NVM_DIR VOLTA_HOME FNM_DIR NODENV_ROOT PYENV_ROOT UV_PYTHON_INSTALL_DIR GOROOT GOENV_ROOT
    JAVA_HOME.* M2_HOME MAVEN_HOME GRADLE_HOME SDKMAN_DIR ANDROID_HOME ANDROID_SDK_ROOT DOTNET_ROOT GEM_HOME GEM_PATH
    RBENV_ROOT ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR SDKROOT DEVELOPER_DIR PLAYWRIGHT_BROWSERS_PATH RUNNER_TOOL_CACHE
  `).join('|')})$`,
);
const PREFIX_VARIABLES = splitWords('VIRTUAL_ENV CONDA_PREFIX PYTHONHOME PYTHONUSERBASE CMAKE_PREFIX_PATH');
const LIBRARY_VARIABLES = splitWords('LD_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH NODE_PATH PYTHONPATH');
const PROGRAM_VARIABLES = splitWords('CC CXX UV_PYTHON');

export interface ToolchainPaths {
  /** Folders and files that hold nothing but toolchains. */
  whole: string[];
  /** Folders with `bin` and `lib` in them. */
  prefixes: string[];
  /** Search paths for libraries. These may also point into a user's project. */
  libraries: string[];
  programs: string[];
}

/** rustup's folder, if there is one. rustup writes there even to run a toolchain, so commands get a private one. */
export function rustupHome(environment: NodeJS.ProcessEnv): string[] {
  const folder = environment.RUSTUP_HOME || join(homeOf(environment), '.rustup');
  return folder.startsWith('/') && existsSync(join(folder, 'settings.toml')) ? [folder] : [];
}

export function toolchainPaths(environment: NodeJS.ProcessEnv): ToolchainPaths {
  const home = homeOf(environment);
  const valuesOf = (names: string[]) => names.flatMap((name) => environment[name]?.split(delimiter) ?? []);
  return {
    whole: [
      ...IN_HOME.map((path) => join(home, path)),
      ...IN_DATA_HOME.map((path) => join(dataHomeOf(environment), path)),
      ...IN_CACHE_HOME.flatMap((name) => [join(cacheHomeOf(environment), name), join(home, 'Library/Caches', name)]),
      ...SYSTEM_WIDE,
      join(cargoHomeOf(environment), 'bin'),
      ...rustupHome(environment).flatMap((folder) => [join(folder, 'toolchains'), join(folder, 'settings.toml')]),
      ...valuesOf(Object.keys(environment).filter((name) => TOOLCHAIN_VARIABLE.test(name))),
    ],
    prefixes: valuesOf(PREFIX_VARIABLES),
    libraries: [...valuesOf(LIBRARY_VARIABLES), ...findUserSitePackages(environment)],
    programs: valuesOf(PROGRAM_VARIABLES),
  };
}
