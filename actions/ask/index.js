import { resolve } from 'node:path';
import { runAction } from '../../dist/index.js';

await runAction('ask', resolve(import.meta.dirname, '../..'));
