// Usage: node speedscope.js FILE...
// Opens each file in speedscope, and prints as JSON the first rows of its table in two orders: name, total and self.
const { pathToFileURL } = require("node:url");
const { launch, settle } = require("../browser.js");

async function readRows(page) {
    await page.waitForSelector("tr ::-p-text(%)");
    await settle(page);
    const rows = await page.$$eval("tr", (all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
    const number = (text) => Number(text.split(" ")[0].replaceAll(",", ""));
    return rows
        .filter(([total]) => total?.includes("%"))
        .map(([total, self, name]) => [name, number(total), number(self)]);
}

async function readTable(page, file) {
    const click = async (selector) => (await page.waitForSelector(selector)).evaluate((element) => element.click());
    await page.goto(pathToFileURL(require.resolve("speedscope/dist/release/index.html")).href);
    await (await page.waitForSelector("input[type=file]")).uploadFile(file);
    await click("::-p-text(Sandwich)");
    const bySelf = await readRows(page);
    await click("th::-p-text(Total)");
    return { bySelf, byTotal: await readRows(page) };
}

(async () => {
    const browser = await launch();
    const page = await browser.newPage();
    await page.setViewport({ width: 600, height: 450 });
    const tables = [];
    for (const file of process.argv.slice(2)) tables.push(await readTable(page, file));
    console.log(JSON.stringify(tables));
    await browser.close();
})();
