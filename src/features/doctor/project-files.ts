import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_PATHS, type Config } from '../../core/config/config.js';
import { parseConfig } from '../../core/config/config-file.js';
import type { ConfigPaths } from '../../core/config/locations.js';
import { readWorkflow, WORKFLOWS_FOLDER, type Workflow } from '../../forge/github/workflow-file.js';
import { decodeText } from '../../text/decode.js';
import { contains } from '../../workspace/sandbox/paths.js';

const MAX_BYTES = 20_000_000;

/** Reads a project's files from disk. A symbolic link that leads outside the root is not followed. */
export class ProjectFiles {
  readonly root: string;

  constructor(
    root: string,
    readonly folder = '.',
    readonly configPaths: ConfigPaths = CONFIG_PATHS,
  ) {
    this.root = realpathSync(root);
  }

  within(folder: string): ProjectFiles {
    return new ProjectFiles(this.root, folder, this.configPaths);
  }

  has(path: string): boolean {
    return this.#locate(path) !== undefined;
  }

  /** The first of these that exists. */
  find(...paths: string[]): string | undefined {
    return paths.find((path) => this.has(path));
  }

  read(path: string): string | undefined {
    const file = this.#locate(path);
    if (!file) return undefined;
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_BYTES ? decodeText(readFileSync(file)) : undefined;
  }

  list(path = '.'): string[] {
    const folder = this.#locate(path);
    return folder && statSync(folder).isDirectory() ? readdirSync(folder).sort() : [];
  }

  workflowPaths(): string[] {
    return this.list(WORKFLOWS_FOLDER).flatMap((name) => (/\.ya?ml$/.test(name) ? `${WORKFLOWS_FOLDER}/${name}` : []));
  }

  workflows(): Workflow[] {
    return this.workflowPaths().flatMap((path) => readWorkflow(path, this.read(path) ?? '') ?? []);
  }

  /** The configuration file that applies, if there is one. */
  configPath(): string | undefined {
    return this.find(...this.configPaths);
  }

  config(): Config {
    const path = this.configPath() ?? this.configPaths[0];
    return parseConfig(this.read(path) ?? '', path, this.configPaths);
  }

  #locate(path: string): string | undefined {
    const file = join(this.root, this.folder, path);
    return existsSync(file) && contains(this.root, realpathSync(file)) ? file : undefined;
  }
}
