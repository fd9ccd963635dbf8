// Preloaded into a process, it writes the URL of each script that was compiled to the file that LOADED_SCRIPTS names.
const { writeFileSync } = require('node:fs');
const { Session } = require('node:inspector');

process.on('exit', () => {
  const urls = [];
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
  session.post('Debugger.enable');
  writeFileSync(process.env.LOADED_SCRIPTS, JSON.stringify(urls));
});
