// Usage: node drive_page.js FOLDER BROWSER SCENARIO...
// Plays these of scenarios/ on the pages that test_page.py put in the folder, and prints as JSON what went wrong in
// each, or "". The figures are those of page_samples.py and ../samples.py.
const { readdirSync } = require("node:fs");
const { launch } = require("../browser.js");
const { Visitor } = require("./visitor.js");

const [folder, browserName, ...names] = process.argv.slice(2);
const files = readdirSync(`${__dirname}/scenarios`).sort();
const scenarios = Object.assign({}, ...files.map((file) => require(`./scenarios/${file}`)));

(async () => {
    const browser = await launch(browserName);
    const [page] = await browser.pages();
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => faults.push(`${error}\n${error.stack}`));
    page.on(
        "request",
        (request) => /^(file:.*\.html|about:|data:)/.test(request.url()) || faults.push(`request: ${request.url()}`),
    );
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    await page.setViewport({ width: 960, height: 740 });

    const results = {};
    for (const name of names) {
        await scenarios[name](new Visitor(page, folder), page, browserName).catch((error) => faults.push(error.stack));
        results[name] = faults.splice(0).join("\n");
    }
    console.log(JSON.stringify(results));
    await browser.close();
})();
