// Starts the Chromium on PATH, kept off the network.
const { execSync } = require("node:child_process");
const { chromium } = require("playwright-core");

exports.launch = () =>
    chromium.launch({
        executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
        args: [
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ],
    });

/** Waits until the page has drawn what it was last asked to. */
exports.settle = (page) =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
