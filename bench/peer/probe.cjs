// Preloaded into an action, it notes where the process stands at each model request, in the file that PROBE_FILE names.
const { subscribe } = require('node:diagnostics_channel');
const { readFileSync, writeFileSync } = require('node:fs');

const file = process.env.PROBE_FILE;
// Not for the action's children.
delete process.env.NODE_OPTIONS;

const marks = [];
subscribe('undici:request:bodySent', ({ request }) => {
  if (!request.path.includes('/v1/messages')) return;
  const { idleTime } = performance.nodeTiming;
  const status = readFileSync('/proc/self/status', 'utf8');
  const mb = (name) => (Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)[1]) * 1024) / 1e6;
  marks.push({ busyMs: performance.now() - idleTime, idleMs: idleTime, peakMb: mb('VmHWM'), programMb: mb('RssFile') });
});
process.on('exit', () => writeFileSync(file, JSON.stringify(marks)));
