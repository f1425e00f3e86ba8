// Builds the programs of this folder, runs them under the real agent, and makes their pages.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAMS = join(ROOT, 'tests/browser/programs');
const BUILD = resolve(process.env.HPERF_BUILD ?? join(ROOT, 'build'));
export const HPERF = join(BUILD, 'hperf');

const scratch = mkdtempSync(join(tmpdir(), 'hperf-browser-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
export const newFolder = () => mkdtempSync(join(scratch, 'folder-'));

/** Runs a program with no display, so that no page opens by itself. */
export function run([program, ...words], { env = {}, cwd = scratch } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^HPERF_|DISPLAY$/.test(name));
  const options = { cwd, env: { ...Object.fromEntries(inherited), ...env }, encoding: 'utf8', maxBuffer: 1 << 30 };
  return spawnSync(program, words.map(String), options);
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

export class Recording {
  constructor(command, settings = {}, folder = newFolder()) {
    this.folder = folder;
    run(command, { env: { LD_PRELOAD: join(BUILD, 'libagent.so'), HPERF_OUTPUT: folder, ...settings } });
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
    const summary = JSON.parse(succeed([HPERF, 'report', this.folder, '--json', ...flags]));
    const of = (wanted) => summary.functions.find(({ name }) => name === wanted || name.endsWith(`::${wanted}`));
    return { ...summary, of };
  }

  page(...flags) {
    return makePage('view', this.folder, ...flags);
  }
}
