import { z } from 'zod';
import type { Task } from '../loop.js';
import { tool } from './tool.js';

const IN_PUBLIC = `This repository is public, and so is all that you hand in. If the issue reports, or you come upon, a weakness in its existing
code that an attacker could use against its users (injection, a way round authentication or a sandbox, path traversal, leaked
secrets, memory corruption from outside input), call \`vulnerability\` at once and write nothing about it. An ordinary crash or
wrong result is none, nor is a flaw that only an unmerged change brings in.`;

/**
 * Adds a tool with which the model stops the work on finding a vulnerability. It takes no arguments, so no details can
 * leak.
 */
export function withSuspicion<R>(task: Task<R>, createStop: () => Error): Task<R> {
  const vulnerability = tool({
    name: 'vulnerability',
    description: 'Ends the work without publishing any of it, and points people to the security policy.',
    input: z.object({}),
    run: () => Promise.reject(createStop()),
  });
  return { ...task, system: `${task.system}\n\n${IN_PUBLIC}`, tools: [...task.tools, vulnerability] };
}
