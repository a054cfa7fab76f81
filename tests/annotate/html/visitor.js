// Uses a page as a person would. What the canvas shows is read through tooltips and pixels.
const { pathToFileURL } = require("node:url");
const { settle } = require("../browser.js");

const ROW = 20;
/** In the timeline: the middles of the first track's title and strip, and the top of its calls. */
const [TITLE, STRIP, CALLS] = [34, 56, 66];

class Visitor {
    constructor(page, folder) {
        this.page = page;
        this.folder = folder;
    }

    async open(name, fragment = "") {
        await this.page.goto("about:blank"); // or only the fragment might change
        await this.page.goto(pathToFileURL(`${this.folder}/${name}.html`).href + fragment);
        await this.ready();
    }

    /** Waits until there is something that fits the selector, even if the page has to load again for it. */
    async ready(selector = "body:not(.loading)") {
        await this.page.waitForSelector(selector);
        await settle(this.page);
    }

    async reload() {
        await this.link();
        await this.page.reload();
        await this.ready();
    }

    /** The fragment of the address, which the button brings up to date. */
    link() {
        return this.page.$eval("#link", (button) => (button.click(), location.hash));
    }

    /** Back or Forward, within one document. */
    async go(steps) {
        const travel = (steps) =>
            new Promise((done) => {
                addEventListener("popstate", () => done(), { once: true });
                history.go(steps);
            });
        await this.page.evaluate(travel, steps);
    }

    rectangle(selector) {
        return this.page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
    }

    async sees(selector) {
        await settle(this.page);
        return this.page.$$eval(selector, (all) => all.some((element) => element.getClientRects().length > 0));
    }

    /** `across` is a fraction of the chart's width, and `down` is in pixels. */
    async point(across, down) {
        await settle(this.page);
        const { x, y, width } = await this.rectangle("#canvas");
        return [Math.round(x + across * width), Math.round(y + down)];
    }

    async tooltipAt(across, down) {
        await this.page.mouse.move(0, 0);
        await this.page.mouse.move(...(await this.point(across, down)));
        return this.text("#tooltip");
    }

    box(across, row) {
        return this.tooltipAt(across, (row + 0.5) * ROW);
    }

    async clickAt(across, down, count = 1) {
        await this.clickPoint(await this.point(across, down), count);
    }

    /** A browser takes two quick clicks on one spot for a double-click, unless there is another between them. */
    async clickPoint([x, y], count) {
        if (String(this.lastClick) === String([x, y])) await this.page.mouse.click(1, 1);
        this.lastClick = [x, y];
        await this.page.mouse.click(x, y, { count });
    }

    click(across, row, count = 1) {
        return this.clickAt(across, (row + 0.5) * ROW, count);
    }

    /** Clicks the first of these elements that has the text. */
    async clickText(selector, text, count = 1) {
        const middle = (all, text) => {
            const found = all.find((element) => element.textContent.includes(text));
            found.scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = found.getBoundingClientRect();
            return [Math.round(x + width / 2), Math.round(y + height / 2)];
        };
        await settle(this.page);
        await this.clickPoint(await this.page.$$eval(selector, middle, text), count);
    }

    /** Clicks a function in the table. */
    choose(name, count = 1) {
        return this.clickText("#list-rows .name > :nth-child(2)", name, count);
    }

    async scroll(top) {
        await this.page.$eval("#chart", (chart, top) => (chart.scrollTop = top), top);
        await settle(this.page);
    }

    /** Red, green, blue and alpha. */
    async pixel(across, down) {
        await settle(this.page);
        const read = (canvas, x, y) => [...canvas.getContext("2d").getImageData(x * canvas.width, y, 1, 1).data];
        return this.page.$eval("#canvas", read, across, down);
    }

    /** The pixel just under the top of a box. */
    colour(across, row) {
        return this.pixel(across, row * ROW + 3);
    }

    /** All that the chart and the middle panel show. */
    async picture() {
        const details = await this.text("#details");
        await settle(this.page);
        return details + (await this.page.$eval("#canvas", (canvas) => canvas.toDataURL()));
    }

    /** Of the elements that are shown, each with single spaces. */
    async texts(selector) {
        await settle(this.page);
        const read = (all) =>
            all.filter((element) => element.getClientRects().length).map(({ innerText }) => innerText);
        return (await this.page.$$eval(selector, read)).map((text) => text.replace(/\s+/g, " ").trim());
    }

    async text(selector) {
        return (await this.texts(selector))[0] ?? "";
    }

    async table() {
        return (await this.texts("#list-rows .row")).map((row) => row.replace(/ ?shop\.c.*/, ""));
    }

    async costedLines() {
        return (await this.texts("#source .row")).filter((row) => row.includes("%"));
    }

    async search(text) {
        await this.page.$eval("#search", (input) => input.select());
        await this.page.keyboard.type(text);
        return this.text("#matched");
    }

    async press(...keys) {
        for (const key of keys) {
            await this.page.keyboard.press(key);
            await settle(this.page);
        }
    }
}

module.exports = { CALLS, ROW, STRIP, TITLE, Visitor };
