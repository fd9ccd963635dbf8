// Says what the user's machine needs for the checks, where no setup action can provide it.

import { codeList } from '../../features/doctor/line.js';
import { cutEnd } from '../../text/cut.js';
import { codeSpan } from '../../text/escape.js';
import { shellQuoted } from '../../text/shell-command.js';
import { collapseWhitespace } from '../../text/whitespace.js';
import { type Ci, type CiService, isKnown, UNKNOWN } from './ci/job.js';
import { portsOf } from './services.js';
import type { Tooling } from './steps/index.js';

const MAX_COMMAND = 300;
/** The last part of an image's name, and the toolchain whose version its tag starts with. */
const TOOLCHAINS: [RegExp, string][] = [
  [/\bnode$/, 'Node.js'],
  [/\bpython$/, 'Python'],
  [/\bgo(lang)?$/, 'Go'],
  [/\brust$/, 'Rust'],
  [/\bruby$/, 'Ruby'],
  [/\bphp$/, 'PHP'],
  [/\bcomposer$/, 'PHP and Composer'],
  [/\bmaven$/, 'Maven'],
  [/\bgradle$/, 'Gradle'],
  [/(openjdk|temurin|corretto|\bjava)$/, 'Java'],
  [/dotnet\/(core\/)?sdk$/, 'the .NET SDK'],
  [/\belixir$/, 'Elixir'],
  [/\bgcc$/, 'GCC'],
  [/\bbun$/, 'Bun'],
  [/\bdeno$/, 'Deno'],
  [/\bdart$/, 'Dart'],
  [/\bflutter$/, 'Flutter'],
  [/\bswift$/, 'Swift'],
  [/\bgolangci-lint$/, 'golangci-lint'],
];
const BARE_SYSTEM = /(^|\/)(debian|ubuntu|alpine|fedora|archlinux|centos|(alma|rocky)linux)(:|$)/;
const OTHER_PACKAGES = /\b(apk (\S+ )?add|(dnf|microdnf|yum|zypper) (\S+ )?install|pacman -S\w*) [^\n;&|]+/g;

const shown = (command: string): string =>
  cutEnd(collapseWhitespace(command.replaceAll('\\\n', ' ').replaceAll(UNKNOWN, '…')), MAX_COMMAND);

function toolchainIn(image: string): string | undefined {
  const [, name = '', tag = ''] = /^(.*?)(?::([^/@]*))?(?:@.*)?$/.exec(image) ?? [];
  const tool = TOOLCHAINS.find(([known]) => known.test(name))?.[1];
  const version = /^v?(\d+(\.\d+)*|nightly)/.exec(tag)?.[1];
  const java = /^(Maven|Gradle)$/.test(tool ?? '') && /(?:jdk|temurin|corretto)-?(\d+)/.exec(tag)?.[1];
  return tool && [tool, version, java && `with Java ${java}`].filter(Boolean).join(' ');
}

function describeImage(image: string): string | [] {
  // A job in one of these installs what it needs by itself.
  if (BARE_SYSTEM.test(image)) return [];
  if (!isKnown(image.replace(/:[^/]*$/, '')) && !toolchainIn(image))
    return "Install on this machine what the checks use from CI's own image.";
  const toolchain = toolchainIn(image);
  const name = codeSpan(shown(image.replace(/@sha256:.*/, '')));
  return toolchain
    ? `Install ${toolchain} on this machine, as in CI's image ${name}.`
    : `Install on this machine what the checks use from CI's image ${name}.`;
}

function describeService(service: CiService): string {
  const { image, env, otherKeys } = service;
  const ports = portsOf(service);
  const settings = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  if (ports.length === 0 || otherKeys.length > 0 || ![image, ...settings].every(isKnown))
    return `If the checks need CI's service ${codeSpan(shown(image))}, start it on this machine, and list its port under \`allow.hosts\`.`;
  const words = [
    ...ports.flatMap(({ outer, inner }) => ['--publish', `127.0.0.1:${outer}:${inner}`]),
    ...settings.flatMap((setting) => ['--env', setting]),
    image,
  ];
  return `Start CI's service if it is not running: ${codeSpan(`docker run --detach ${words.map(shellQuoted).join(' ')}`)}.`;
}

export function machineNeeds({ jobs, tools }: Tooling, ci: Ci): string[] {
  const images = jobs.flatMap(({ container }) => container ?? []);
  // Where conventions gave the commands, CI may still say which version they run on.
  const usual = ci.jobs.flatMap(({ container = '' }) => (toolchainIn(container) ? container : [])).slice(0, 1);
  const scripts = jobs.flatMap(({ steps }) => steps.flatMap((step) => ('run' in step ? step.run : [])));
  const installs = [
    ...tools.flatMap((step) => ('run' in step ? step.run.replaceAll('\\\n', ' ').split('\n') : [])),
    ...scripts.flatMap((script) => script.replaceAll('\\\n', ' ').match(OTHER_PACKAGES) ?? []),
  ].filter((line) => line.trim() && !/\bapt(-get)? .*\b(update|upgrade|clean)\b/.test(line));
  const needs = [
    ...(images.length > 0 ? images : usual).flatMap(describeImage),
    ...(installs.length > 0
      ? [
          `The checks also need what these install, if this machine lacks it: ${codeList([...new Set(installs.map(shown))])}.`,
        ]
      : []),
    ...jobs.flatMap(({ services = {} }) => Object.values(services).map(describeService)),
  ];
  return [...new Set(needs)];
}
