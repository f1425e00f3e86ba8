// Where pages go, and what the command says. No browser is needed.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { HPERF, ROOT, Recording, compile, newFolder, run, succeed } from './recording.js';

const cwd = newFolder();
const recording = new Recording([compile('shapes.c'), 1, 1, 1], {}, join(cwd, 'hperf-out/first'));
const defaultPage = join(recording.folder, 'hperf-view.html');

// The script as it is installed, beside hperf, and an opener that only writes down its argument.
const bin = newFolder();
const script = join(bin, 'hperf-view');
const opened = join(bin, 'opened');
copyFileSync(join(ROOT, 'scripts/hperf-view'), script);
symlinkSync(HPERF, join(bin, 'hperf'));
writeFileSync(join(bin, 'xdg-open'), `#!/bin/sh\necho "$1" >${opened}.new && mv ${opened}.new ${opened}\n`, {
  mode: 0o755,
});
const PATH = `${bin}:${process.env.PATH}`;

test('with no display it prints the path of the newest run’s page', () => {
  assert.equal(succeed([script], { cwd, env: { PATH } }), `${defaultPage}\n`);
  assert.match(readFileSync(defaultPage, 'utf8'), /^<!doctype html>/);
  assert.ok(!existsSync(opened));
});

test('-o only writes the page', () => {
  assert.equal(succeed([script, ...recording.files, '-o', 'a b.html'], { cwd, env: { PATH, DISPLAY: 'none' } }), '');
  assert.equal(readFileSync(join(cwd, 'a b.html'), 'utf8'), readFileSync(defaultPage, 'utf8'));
  assert.ok(!existsSync(opened));
});

test('a report named without a folder gets its page beside it', () => {
  const folder = newFolder();
  copyFileSync(recording.files[0], join(folder, 'one.json'));
  assert.equal(succeed([script, 'one.json'], { cwd: folder }), `${folder}/hperf-view.html\n`);
});

test('a diff’s page goes into the later run’s folder', () => {
  const printed = succeed([HPERF, 'diff', recording.folder, recording.folder, '--html']);
  assert.equal(printed, `${recording.folder}/hperf-diff.html\n`);
});

test('with a display it opens the page', { timeout: 60_000 }, async (context) => {
  succeed([script], { cwd, env: { PATH, DISPLAY: 'none' } });
  while (!existsSync(opened)) await sleep(20, null, { signal: context.signal });
  assert.equal(readFileSync(opened, 'utf8'), `${defaultPage}\n`);
});

test('bad input gets the messages of hperf report, and no page', () => {
  const whole = readFileSync(recording.files[0], 'utf8');
  const newer = JSON.stringify({ ...JSON.parse(whole), version: 2 });
  const folder = newFolder();
  const inputs = { cut: whole.slice(0, whole.length / 2), other: '{"name": "x"}', empty: '', newer };
  for (const [name, text] of Object.entries(inputs)) writeFileSync(join(folder, name), text);
  for (const name of [...Object.keys(inputs), 'absent', newFolder()]) {
    const viewed = run([script, name, '-o', 'page.html'], { cwd: folder });
    assert.equal(viewed.status, 2);
    assert.ok(viewed.stderr.includes(name));
    assert.equal(viewed.stderr, run([HPERF, 'report', name, '--json'], { cwd: folder }).stderr);
    assert.ok(!existsSync(join(folder, 'page.html')));
  }
});

test('a page that cannot be written is an error', () => {
  const { status, stderr } = run([script, '-o', 'absent/page.html'], { cwd });
  assert.equal(status, 2);
  assert.match(stderr, /^hperf: cannot write absent\/page.html: No such file/m);
});
