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
        await page.waitForSelector("#list-rows .row");
    });
    await press("nothing", "x");
    await press("select a box", "ArrowDown");
    await press("zoom in", "+");
    await page.keyboard.down("Shift");
    await press("pan", "ArrowRight");
    await page.keyboard.up("Shift");
    await press("zoom out", "0");
    await page.keyboard.press("/");
    await press("search", "e");
    await press("go to a match", "Enter");
    await page.keyboard.press("Escape");
    await time("sort by name", () => page.$eval("#list-head :last-child", (button) => button.click()));
    await press("switch to bottom-up", "2");
    await press("zoom bottom-up", "+");
    if (await page.$("#view-timeline:disabled")) return;
    await press("switch to the timeline", "3");
    await press("zoom the timeline", "+");
}

(async () => {
    const browser = await launch();
    const times = {};
    let notes = [];
    for (let round = 0; round < ROUNDS; round++) {
        const page = await browser.newPage();
        await page.setViewport({ width: 1600, height: 1000 });
        await playRound(page, async (name, action) => {
            const start = performance.now();
            await action();
            await settle(page);
            (times[name] ??= []).push(performance.now() - start);
        });
        notes = await page.$$eval("#note-list li", (all) => all.map((note) => note.textContent));
        await page.close();
    }
    await browser.close();

    const median = (name) => times[name].sort((a, b) => a - b)[ROUNDS >> 1];
    console.log(`The page has ${(statSync(file).size / 1e6).toFixed(1)} MB. ${notes.join(" ")}\n`);
    console.log(`| action | ms, median of ${ROUNDS} | ratio to nothing |\n|---|--:|--:|`);
    for (const name in times)
        console.log(`| ${name} | ${median(name).toFixed(0)} | ${(median(name) / median("nothing")).toFixed(1)} |`);
})();
