// Real gpugraphd and gpugraph processes, for the tests and the benchmark.
import {execFile, spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join, resolve} from 'node:path';
import {createInterface} from 'node:readline';
import {fileURLToPath} from 'node:url';

const repository = fileURLToPath(new URL('../../..', import.meta.url));
export const build = process.env.GPUGRAPH_BUILD ?? join(repository, 'build');
export const example = (name) => join(repository, 'examples/graphs', `${name}.yaml`);
export const dump = (name) => join(repository, 'tests/data/dot', `${name}.dot`);
export const journal = (name) => join(repository, 'tests/data/journals', `${name}.journal`);
export const capsule = (name) =>
  join(repository, 'tests/data/formats/capsule_v1', `${name}.capsule`);
export const program = (name) => resolve(build, 'bin', name);

const scratch = mkdtempSync(join(tmpdir(), 'gpugraph-dashboard-'));
process.on('exit', () => rmSync(scratch, {recursive: true}));
let sockets = 0;
export const newSocket = () => `unix:${join(scratch, `${++sockets}.sock`)}`;

export const scratchFolder = () => mkdtempSync(join(scratch, 'folder-'));

export function scratchFile(name, text) {
  writeFileSync(join(scratch, name), text, {mode: 0o600});
  return join(scratch, name);
}

/** JSON is YAML, so any object can be a graph file. */
export const graphFile = (graph) => scratchFile(`${graph.name}.json`, JSON.stringify(graph));

/** Resolves to {status, stdout, stderr}. */
export function execute(name, args) {
  return new Promise((done) => {
    execFile(program(name), args, {maxBuffer: 1 << 28}, (error, stdout, stderr) =>
      done({status: error?.code ?? 0, stdout, stderr}),
    );
  });
}

/** Starts a program, and waits until it has printed the dashboard's address. */
export async function serve(name, args, env = {}) {
  const options = {stdio: ['pipe', 'pipe', 'inherit'], env: {...process.env, ...env}};
  const child = spawn(program(name), args, options);
  const exited = once(child, 'exit');
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };
  for await (const line of createInterface(child.stdout)) {
    const [url] = /http:\/\/\S+/.exec(line) ?? [];
    if (url) return {url, stop};
  }
  throw new Error(`${name} printed no address`);
}

export async function startDaemon({
  http = '127.0.0.1:0',
  flags = [],
  env,
  path = 'gpugraphd',
} = {}) {
  const address = newSocket();
  const args = ['--listen', address, '--http', http, '--exit-with-parent', '--quiet', ...flags];
  const served = await serve(path, args, env);
  const cli = async (args, expected = 0) => {
    const result = await execute('gpugraph', [...args, '--server', address]);
    if (result.status !== expected) throw new Error(`${args}: ${result.stdout}${result.stderr}`);
    return result.stdout;
  };
  const keep = (file, more = [], expected = 0) =>
    cli(['run', file, '--device', 'cpu', '--keep', ...more], expected);
  const api = async (path) => (await fetch(`${served.url}api/v1/${path}`)).json();
  return {...served, address, cli, keep, api};
}
