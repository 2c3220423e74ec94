// Debian's Chromium, or the one that $CHROMIUM names, with no traffic of its own.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export function launchBrowser() {
    const path = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();

    return chromium.launch({
        executablePath: path,
        args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'],
    });
}
