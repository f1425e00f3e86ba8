// Opens each named file in speedscope, has it save what it understood, and prints those files as one JSON list.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';

const app = new URL('node_modules/speedscope/dist/release/index.html', import.meta.url).href;
const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath, args: ['--disable-quic', '--enable-unsafe-swiftshader'] });
try {
  const saved = [];
  for (const file of process.argv.slice(2)) {
    const page = await browser.newPage({ offline: true });
    await page.goto(app);
    await page.setInputFiles('input[type=file]', file);
    const download = page.waitForEvent('download');
    await page.getByText('Export').click();
    saved.push(JSON.parse(readFileSync(await (await download).path(), 'utf8')));
  }
  console.log(JSON.stringify(saved));
} finally {
  await browser.close();
}
