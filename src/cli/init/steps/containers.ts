// Reads what a `docker run` or `docker compose up` starts.

import { parseDocument } from 'yaml';
import { z } from 'zod';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { Command } from './commands.js';

const MAX_PORTS_IN_RANGE = 20;
const COMPOSE_FILES = ['compose', 'docker-compose'].flatMap((name) =>
  ['yml', 'yaml', 'override.yml', 'override.yaml'].map((ending) => `${name}.${ending}`),
);
const ComposeFile = z.object({
  services: z.record(z.string(), z.object({ ports: z.array(z.coerce.string()) }).catch({ ports: [] })),
});

const dockerWords = ({ calls }: Command): string[] =>
  calls.flatMap(({ line }) => (line.startsWith('docker') ? line.split(' ') : []));
const valuesOf = (words: string[], flag: RegExp): string[] =>
  words.filter((_word, index) => flag.test(words[index - 1] ?? ''));

/** The Compose files that the command starts services from. */
export function composeTexts(files: ProjectFiles, command: Command): string[] {
  const words = dockerWords(command);
  const named = valuesOf(words, /^(-f|--file)$/);
  const paths = named.length > 0 ? named : COMPOSE_FILES;
  return words.includes('up') ? paths.flatMap((path) => files.within(command.cwd).read(path) ?? []) : [];
}

/** The ports that the command publishes on this machine. */
export function publishedBy(files: ProjectFiles, command: Command): string[] {
  const words = dockerWords(command);
  const services = composeTexts(files, command).flatMap((text) => {
    const document = parseDocument(text, { logLevel: 'silent', merge: true });
    return Object.entries(
      (document.errors.length === 0 && ComposeFile.safeParse(document.toJS()).data?.services) || {},
    );
  });
  const chosen = services.filter(([id]) => words.includes(id));
  const ports = words.includes('up')
    ? (chosen.length > 0 ? chosen : services).flatMap(([, service]) => service.ports)
    : valuesOf(words, /^(-p|--publish)$/);
  return ports.flatMap((port) => {
    const [, first, last = first] = /(\d{1,5})(?:-(\d{1,5}))?\}?:[\d-]+(\/tcp)?$/.exec(port) ?? [];
    const length = Math.min(Number(last) - Number(first) + 1, MAX_PORTS_IN_RANGE);
    return Array.from({ length }, (_, index) => `${Number(first) + index}`);
  });
}
