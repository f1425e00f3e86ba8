// Builds the programs of this folder, runs them under the real agent, and makes their pages.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAMS = join(ROOT, 'tests/browser/programs');
const BUILD = resolve(process.env.HPERF_BUILD ?? join(ROOT, 'build'));
export const HPERF = join(BUILD, 'hperf');

const scratch = mkdtempSync(join(tmpdir(), 'hperf-browser-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
export const newFolder = () => mkdtempSync(join(scratch, 'folder-'));

/** With no display, so that no page opens by itself. */
function environment(settings) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^HPERF_|DISPLAY$/.test(name));
  return { ...Object.fromEntries(inherited), ...settings };
}

export function run([program, ...words], { env = {}, cwd = scratch } = {}) {
  return spawnSync(program, words.map(String), { cwd, env: environment(env), encoding: 'utf8', maxBuffer: 1 << 30 });
}

export function succeed(command, options) {
  const { status, stdout, stderr, error } = run(command, options);
  assert.equal(status, 0, `${command.join(' ')}: ${error ?? stderr}`);
  return stdout;
}

/** Arithmetic would take null for 0. */
export function measured(value) {
  assert.equal(typeof value, 'number');
  return value;
}

export function assertNear(actual, expected, slack) {
  assert.ok(
    Math.abs(measured(actual) - measured(expected)) <= slack,
    `${actual} is not within ${slack} of ${expected}`,
  );
}

export function compile(source, { instrument = true } = {}) {
  const program = join(newFolder(), basename(source).replace(/\..*/, ''));
  const compiler = source.endsWith('.cpp') ? ['g++', '-std=c++20'] : ['gcc'];
  const flags = ['-g', '-pthread', `-I${ROOT}/agent/include`, ...(instrument ? ['-finstrument-functions'] : [])];
  succeed([...compiler, ...flags, resolve(PROGRAMS, source), '-o', program]);
  return program;
}

export function makePage(...words) {
  const page = join(newFolder(), 'page.html');
  succeed([HPERF, ...words, '-o', page]);
  return page;
}

const preload = (folder) => ({ LD_PRELOAD: join(BUILD, 'libagent.so'), HPERF_OUTPUT: folder });

export const answer = (...words) => JSON.parse(succeed([HPERF, ...words, '--json']));

/** Runs a program until all its threads sleep, takes a snapshot and kills it. Gives the folders of both. */
export async function snapshotAndKill(program) {
  const folder = newFolder();
  const child = spawn(program, { env: environment(preload(folder)), stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(child, 'exit');
  try {
    await once(child.stdout, 'data');
    const tasks = `/proc/${child.pid}/task`;
    const isAsleep = (thread) => /\) S /.test(readFileSync(join(tasks, thread, 'stat'), 'utf8'));
    do await sleep(100);
    while (!readdirSync(tasks).every(isAsleep));
    return { snapshot: succeed([HPERF, 'snapshot', child.pid]).trim(), killed: folder };
  } finally {
    child.kill('SIGKILL');
    await ended;
  }
}

export class Recording {
  constructor(command, settings = {}, folder = newFolder()) {
    this.folder = folder;
    this.output = run(command, { env: { ...preload(folder), ...settings } }).stdout;
  }

  /** The page's moment for a time of day. */
  moment({ sec, nsec }) {
    return Math.max(...this.reports.map(({ process: { start } }) => (sec - start.sec) * 1e9 + (nsec - start.nsec)));
  }

  /** The range between two lines of the output that hold a name, seconds and nanoseconds. */
  range(...names) {
    const times = names.map((name) => new RegExp(`^${name} (.*) (.*)`, 'm').exec(this.output));
    return times.map(([, sec, nsec]) => this.moment({ sec, nsec })).join('_');
  }

  get files() {
    const names = readdirSync(this.folder).filter((name) => name.endsWith('.hperf.json'));
    return names.map((name) => join(this.folder, name));
  }

  get reports() {
    return this.files.map((file) => JSON.parse(readFileSync(file, 'utf8')));
  }

  edit(change) {
    this.reports.forEach((report, at) => writeFileSync(this.files[at], JSON.stringify(change(report) ?? report)));
  }

  /** `hperf report --json`, with a way to find a function by its name, less any namespace. */
  summary(...flags) {
    const summary = answer('report', this.folder, ...flags);
    const of = (wanted) => summary.functions.find(({ name }) => name === wanted || name.endsWith(`::${wanted}`));
    return { ...summary, of };
  }

  page(...flags) {
    return makePage('view', this.folder, ...flags);
  }
}
