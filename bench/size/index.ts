import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure, Kit } from '../figure.ts';

export async function measure({ product }: Kit): Promise<Figure[]> {
  const files = readdirSync(join(product, 'dist'), { recursive: true, withFileTypes: true }).filter((it) =>
    it.isFile(),
  );
  const bytes = files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0);
  const measured = `${(bytes / 1e6).toFixed(1)} MB`;
  return [
    { table: 'targets', name: '`dist/`', target: 'at most 8 MB', measured, holds: bytes <= 8e6, numbers: { bytes } },
  ];
}
