// Usage: node speedscope.js FILE...
// Opens each file in speedscope, and prints as JSON the first rows of its table in two orders: name, total and self.
const { pathToFileURL } = require("node:url");
const { launch, settle } = require("../browser.js");

async function readRows(page) {
    const rows = page.locator("tr", { hasText: "%" });
    await rows.first().waitFor();
    await settle(page);
    const cells = await rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
    const number = (text) => Number(text.split(" ")[0].replaceAll(",", ""));
    return cells.map(([total, self, name]) => [name, number(total), number(self)]);
}

async function readTable(page, file) {
    await page.goto(pathToFileURL(require.resolve("speedscope/dist/release/index.html")).href);
    await page.setInputFiles("input[type=file]", file);
    await page.getByText("Sandwich").dispatchEvent("click");
    const bySelf = await readRows(page);
    await page.locator("th", { hasText: "Total" }).dispatchEvent("click");
    return { bySelf, byTotal: await readRows(page) };
}

(async () => {
    const browser = await launch();
    const page = await browser.newPage({ viewport: { width: 600, height: 450 } });
    const tables = [];
    for (const file of process.argv.slice(2)) tables.push(await readTable(page, file));
    console.log(JSON.stringify(tables));
    await browser.close();
})();
