// The system's Chromium, driven by the playwright-core that the build installed.
import {existsSync} from 'node:fs';
import {createRequire} from 'node:module';
import {delimiter, join} from 'node:path';
import {build} from './daemon.mjs';

const SKIPPED = 77;

/** Exits as a skipped test if there is none. */
export function findChromium() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const path = process.env.GPUGRAPH_CHROMIUM ?? onPath.find(existsSync);
  if (path) return path;
  console.log('Skipped: there is no `chromium` on PATH, and GPUGRAPH_CHROMIUM names none.');
  process.exit(SKIPPED);
}

export function launch(executablePath) {
  const {chromium} = createRequire(join(build, 'server/dashboard/'))('playwright-core');
  const off = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'];
  return chromium.launch({
    executablePath,
    args: off.map((feature) => `--disable-${feature}`),
    chromiumSandbox: process.getuid() !== 0, // as root, it does not start with one
  });
}

export const VIEWPORT = {width: 1440, height: 860};

/** The box of the node of this name, or the heading of a container. */
export const nodeBox = (within, name) =>
  within.locator(`[data-node]:has(.title:text-is(${JSON.stringify(name)}))`);

export const section = (page, name) => page.getByRole('region', {name, exact: true});
