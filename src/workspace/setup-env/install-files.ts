import picomatch from 'picomatch';
import { z } from 'zod';
import { parseJson } from '../../core/packing.js';
import type { Git } from '../git/git.js';
import { DIFF_TREE } from '../git/repository.js';

/** Files that package managers run, or read hosts from. */
const NAMES = `
  package.json package-lock.json npm-shrinkwrap.json *.lock *.lockb pnpm-*.yaml .pnpmfile.* .npmrc .yarnrc* .yarn/**
  bunfig.toml deno.json* binding.gyp .corepack.env
  pyproject.toml setup.py setup.cfg *requirements*.{txt,in} requirements/** constraints*.txt Pipfile {uv,poetry,pdm}.toml
  pip.conf tox.ini noxfile.py environment.y*ml {hatch_,pdm_,}build.py {site,user}customize.py *.pth
  Cargo.toml build.rs .cargo/** rust-toolchain* go.{mod,sum,work}
  pom.xml mvnw .mvn/** *.gradle *.gradle.kts gradlew gradle.properties gradle/** buildSrc/** *.sbt
  Gemfile *.gemspec .bundle/** Rakefile extconf.rb composer.json mix.exs pubspec.yaml
  *.{cs,fs,vb}proj *.{props,targets} nuget.config
  {GNU,}Makefile *.mk justfile Taskfile.y*ml CMakeLists.txt mise.toml .mise.toml
`;
const isInstallFile = picomatch(
  NAMES.trim()
    .split(/\s+/)
    .map((name) => `**/${name}`),
  { dot: true, nocase: true },
);

const Manifest = z.object({ scripts: z.record(z.string(), z.string()) });
const RUNS_ON_INSTALL = /^(pre|post)?(install|prepare|publish)$/;

/** Finds the changed files that affect what the setup runs, as far as their names can tell. */
export async function findEditedInstallFiles(
  git: Git,
  base: string,
  commit: string,
  setup: string[],
): Promise<string[]> {
  const changed = await git.list([...DIFF_TREE, '-z', '--name-only', '--no-renames', base, commit]);
  if (changed.length === 0) return [];
  const manifest = Manifest.safeParse(parseJson(await git.readText(base, 'package.json')));
  const hooks = Object.entries(manifest.data?.scripts ?? {}).filter(([name]) => RUNS_ON_INSTALL.test(name));
  const commands = [...setup, ...hooks.map(([, script]) => script)];
  const named = commands
    .flatMap((command) => command.split(/[\s;&|<>()'"=]+/))
    .map((word) => word.replace(/^\.\//, ''));
  const isNamed = (path: string): boolean =>
    named.some(
      (word) => word !== '' && [path, path.replace(/\.\w+$/, '')].some((form) => `/${form}`.endsWith(`/${word}`)),
    );
  return changed.filter((path) => isInstallFile(path) || isNamed(path));
}
