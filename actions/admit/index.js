import { resolve } from 'node:path';
import { runAction } from '../../dist/index.js';

await runAction('admit', resolve(import.meta.dirname, '../..'));
