// Starts the Chromium or the Firefox on PATH, kept off the network.
const { execSync } = require("node:child_process");
const puppeteer = require("puppeteer-core");

const BROWSERS = {
    chromium: {
        browser: "chrome",
        args: [
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--force-prefers-reduced-motion",
            ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
        ],
    },
    "firefox-esr": {
        browser: "firefox",
        extraPrefsFirefox: {
            "network.dns.disabled": true,
            "network.trr.mode": 5,
            "network.captive-portal-service.enabled": false,
            "network.connectivity-service.enabled": false,
            "dom.ipc.processCount": 1,
            "dom.ipc.processPrelaunch.enabled": false,
            "ui.prefersReducedMotion": 1,
        },
    },
};

exports.launch = (name = "chromium") =>
    puppeteer.launch({
        executablePath: execSync(`command -v ${name}`, { encoding: "utf8" }).trim(),
        timeout: 120000,
        ...BROWSERS[name],
    });

/** Waits until the page has drawn what it was last asked to. */
exports.settle = (page) =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
