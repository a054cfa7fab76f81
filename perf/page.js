// Times what a person does with a page, each up to the frame that shows the result. The rounds interleave all the
// actions with a key that does nothing, which is the cost of the measurement itself.
const { statSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { launch, settle } = require("../tests/annotate/browser.js");

const ROUNDS = 5;
const file = process.argv[2];

async function playRound(page, time) {
    const press = (name, key) => time(name, () => page.keyboard.press(key));
    await time("open the page", async () => {
        await page.goto(pathToFileURL(file).href);
        await page.waitForSelector("#function-rows .row");
    });
    await press("nothing", "x");
    await press("select a box", "ArrowDown");
    await press("zoom in", "+");
    await press("pan", "Shift+ArrowRight");
    await press("zoom out", "0");
    await page.keyboard.press("/");
    await press("search", "e");
    await press("go to a match", "Enter");
    await page.keyboard.press("Escape");
    await time("sort by name", () => page.locator("#function-head button").last().dispatchEvent("click"));
    await press("switch to bottom-up", "2");
    await press("zoom bottom-up", "+");
    if (await page.isDisabled("#view-timeline")) return;
    await press("switch to the timeline", "3");
    await press("zoom the timeline", "+");
}

(async () => {
    const browser = await launch();
    const times = {};
    let notes = [];
    for (let round = 0; round < ROUNDS; round++) {
        const page = await browser.newPage({ viewport: { width: 1600, height: 1000 }, reducedMotion: "reduce" });
        await playRound(page, async (name, action) => {
            const start = performance.now();
            await action();
            await settle(page);
            (times[name] ??= []).push(performance.now() - start);
        });
        notes = await page.locator("#note-list li").allTextContents();
        await page.close();
    }
    await browser.close();

    const median = (name) => times[name].sort((a, b) => a - b)[ROUNDS >> 1];
    console.log(`The page has ${(statSync(file).size / 1e6).toFixed(1)} MB. ${notes.join(" ")}\n`);
    console.log(`| action | ms, median of ${ROUNDS} | ratio to nothing |\n|---|--:|--:|`);
    for (const name in times)
        console.log(`| ${name} | ${median(name).toFixed(0)} | ${(median(name) / median("nothing")).toFixed(1)} |`);
})();
