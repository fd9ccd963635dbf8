// Made-up source files, each different from the others, in folders of the size that real projects have.

export const modulePath = (number: number) =>
  `packages/p${Math.floor(number / 1000)}/src/area${Math.floor(number / 20) % 50}/module${number}.js`;

/** One function a line. */
export function moduleText(number: number, lines: number): string {
  const line = (_: unknown, at: number) =>
    `exports.step${number}x${at} = (value) => legacyRound(value * ${(number * 7919 + at * 104_729) % 99_991});\n`;
  return Array.from({ length: lines }, line).join('');
}

export function* modules(count: number, lines: number): Generator<[path: string, text: string]> {
  for (let number = 0; number < count; number++) yield [modulePath(number), moduleText(number, lines)];
}
