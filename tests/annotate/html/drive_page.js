// Usage: node drive_page.js FOLDER
// Uses the pages that test_page.py put in the folder as a person would, and prints as JSON what went wrong in each
// scenario, or "". The figures are those of samples.py. What the canvas shows is read through tooltips and pixels.
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { launch, settle } = require("../browser.js");

const ROW = 20;
/** In the timeline: the middle of the first track's strip, and the top of its calls. */
const [STRIP, CALLS] = [56, 66];

class Visitor {
    constructor(page) {
        this.page = page;
    }

    async open(name, fragment = "") {
        if (fragment) await this.page.goto("about:blank"); // or only the fragment would change
        await this.page.goto(pathToFileURL(`${process.argv[2]}/${name}.html`).href + fragment);
        await this.page.locator("#function-rows .row").first().waitFor();
    }

    /** `across` is a fraction of the chart's width, and `down` is in pixels. */
    async point(across, down) {
        await settle(this.page);
        const { x, y, width } = await this.page.locator("#canvas").boundingBox();
        return [x + across * width, y + down];
    }

    async tooltipAt(across, down) {
        await this.page.mouse.move(0, 0);
        await this.page.mouse.move(...(await this.point(across, down)));
        return (await this.page.isVisible("#tooltip")) ? (await this.texts("#tooltip"))[0] : "";
    }

    box(across, row) {
        return this.tooltipAt(across, (row + 0.5) * ROW);
    }

    async click(across, row, clickCount = 1) {
        await this.page.mouse.click(...(await this.point(across, (row + 0.5) * ROW)), { clickCount });
    }

    /** Red, green, blue and alpha, just under the top of a box. */
    async colour(across, row) {
        await settle(this.page);
        const read = (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x * canvas.width, y, 1, 1).data];
        return this.page.locator("#canvas").evaluate(read, [across, row * ROW + 3]);
    }

    async texts(selector) {
        await settle(this.page);
        return (await this.page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
    }

    async table() {
        return (await this.texts("#function-rows .row")).map((row) => row.replace(/ ?shop\.c.*/, ""));
    }

    async costedLines() {
        return (await this.texts("#source .row")).filter((row) => row.includes("%"));
    }

    async press(...keys) {
        for (const key of keys) {
            await this.page.keyboard.press(key);
            await settle(this.page);
        }
    }
}

const scenarios = {
    async flame(user) {
        await user.open("shop");
        assert.match(await user.box(0.5, 0), /^Everything Cost 10,000 100%$/);
        assert.match(await user.box(0.79, 1), /^main .* Total 8,000 80.0% Self 1,000 10.0% Calls 1 /);
        assert.match(await user.box(0.81, 1), /^sweep /);
        assert.match(await user.box(0.5, 3), /^copy .* Total 2,000 .* Calls 10 200 each$/);
        assert.equal(await user.box(0.35, 3), "");
        assert.match((await user.texts("footer"))[0], /nothing was folded or left out/);
    },

    async heap(user, page) {
        await user.open("shop");
        assert.equal(await page.isVisible("#heap"), false);
        await user.open("heap");
        const { x, y, width } = await page.locator("#heap-plot").boundingBox();
        assert.equal(Math.round((await page.locator("#heap-peak").boundingBox()).x), Math.round(x + width / 2));
        await page.mouse.move(x + width / 4, y + 9);
        assert.deepEqual(await user.texts("#heap output"), ["1.00 KiB after 250 instructions"]);
        await page.mouse.move(x + 0.75 * width, y + 9);
        assert.deepEqual(await user.texts("#heap output"), ["100 B, and briefly 3.00 MiB, after 750 instructions"]);
        await page.click("#heap >> text=peak 3.00 MiB");
        assert.match(await user.box(0.9, 2), /^holder .* Total 3,145,728 B 100% .* Calls 2 1.50 MiB each$/);
        await page.click("#heap >> text=100 B at the end");
        assert.match(await user.box(0.9, 1), /^main .* Self 100 B 100%/);
    },

    async zoom(user, page) {
        await user.open("shop");
        await user.click(0.5, 2, 2);
        assert.match(await user.box(0.01, 2), /^parse /);
        assert.match(await user.box(0.99, 2), /^parse /);
        assert.match(await user.box(0.65, 3), /^copy /);
        assert.equal(await user.box(0.68, 3), "");
        await page.click("#reset");
        assert.match(await user.box(0.01, 2), /^serve /);
        await user.press("+");
        assert.match(await user.box(0.99, 1), /^main /);
        await page.mouse.down();
        await page.mouse.move(...(await user.point(0.4, ROW)), { steps: 3 });
        await page.mouse.up();
        assert.match(await user.box(0.99, 1), /^sweep /);
    },

    async search(user, page) {
        await user.open("shop");
        await user.press("/");
        await page.keyboard.type("SE");
        assert.deepEqual(await user.table(), ["10.0% 40.0% 2 serve", "10.0% 30.0% 1 parse"]);
        assert.deepEqual(await user.texts("#matched"), ["70.0% match"]);
        assert.equal((await user.colour(0.3, 2))[3], 255);
        assert.ok((await user.colour(0.3, 1))[3] < 100);
        await user.press("Enter", "Enter");
        assert.match((await user.texts(".summary"))[0], /^parse /);
        await user.press("Escape");
        assert.equal((await user.table()).length, 5);
    },

    async table(user, page) {
        await user.open("shop");
        assert.deepEqual((await user.table()).slice(0, 2), ["50.0% 50.0% 40 copy", "20.0% 20.0% 1 sweep"]);
        await page.click("#function-head >> text=Total");
        assert.equal((await user.table())[0], "10.0% 80.0% 1 main");
        await page.click("#function-head >> text=Total");
        assert.equal((await user.table())[0], "20.0% 20.0% 1 sweep");
        await page.click("#function-rows >> text=copy");
        assert.deepEqual(await user.texts("#details section"), [
            "Callers 30.0% 30× serve 20.0% 10× parse",
            "Callees None",
        ]);
        await page.click("#details >> text=parse");
        assert.deepEqual(await user.texts("#details section"), ["Callers 30.0% 1× main", "Callees 20.0% 10× copy"]);
    },

    async source(user, page) {
        await user.open("shop");
        await user.click(0.5, 3);
        assert.deepEqual(await user.costedLines(), ["20.0% 20.0% 32 statement_32();"]);
        await page.click("#lines-all");
        assert.deepEqual(await user.costedLines(), [
            "30.0% 30.0% 31 statement_31();",
            "20.0% 20.0% 32 statement_32();",
        ]);
        await user.click(0.5, 1);
        assert.deepEqual(await user.costedLines(), [
            "10.0% 10.0% 2 statement_2();",
            "40.0% 3 statement_3();",
            "30.0% 4 statement_4();",
        ]);
    },

    async bottom_up(user, page) {
        await user.open("shop");
        await page.click("#view-callers");
        assert.match(await user.box(0.49, 1), /^copy .* Self 5,000 50.0%$/);
        assert.match(await user.box(0.29, 2), /^serve .* of copy .* 3,000 30.0%$/);
        assert.match(await user.box(0.31, 2), /^parse .* 2,000 20.0%$/);
        assert.match(await user.box(0.31, 3), /^main .* 2,000 20.0%$/);
    },

    async event_and_thread(user, page) {
        await user.open("shop");
        await page.selectOption("#scope", { label: "Thread 2 (cleaner)" });
        assert.deepEqual(await user.table(), ["100% 100% 1 sweep"]);
        assert.match(await user.box(0.1, 1), /^sweep .* Total 2,000 100%/);
        await page.selectOption("#scope", { index: 0 });
        await page.selectOption("#event", { index: 1 });
        assert.equal((await user.table())[0], "60.0% 80.0% 1 parse");
        assert.match(await user.box(0.79, 2), /^parse .* Total 800 80.0%/);
    },

    async keyboard_and_link(user, page) {
        await user.open("shop");
        await user.press("ArrowUp", "ArrowRight", "Enter", "ArrowDown");
        await page.waitForURL(/path=\d+\.\d+\.\d+&left=/);
        const fragment = new URL(page.url()).hash;
        await user.open("shop", fragment);
        assert.match((await user.texts(".summary"))[0], /^copy .* This path 2,000 20.0%$/);
        assert.match(await user.box(0.01, 2), /^parse /);
        await user.open("shop", "#view=x&event=9&scope=-1&id=1e9&path=7.7&left=2&sort=constructor");
        assert.match(await user.box(0.01, 2), /^serve /);
    },

    async themes(user, page) {
        const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        await page.emulateMedia({ colorScheme: "dark" });
        await user.open("shop");
        const [dark, darkBox] = [await background(), await user.colour(0.3, 1)];
        await user.press("t");
        assert.deepEqual([dark, await background()], ["rgb(20, 23, 28)", "rgb(255, 255, 255)"]);
        assert.ok((await user.colour(0.3, 1))[1] > darkBox[1] + 10);
    },

    async timeline(user, page) {
        await user.open("shop");
        await user.press("3");
        assert.match(await user.tooltipAt(0.21, CALLS + 30), /^parse .* Began at 2,000 Lasted 2,000 20.0%$/);
        assert.equal(await user.tooltipAt(0.19, CALLS + 30), "");
        assert.match(await user.tooltipAt(0.31, STRIP), /^Marker parsed 12 rows At 3,000$/);
        assert.match(await user.tooltipAt(0.7, STRIP), /^System call futex Began at 6,000 Lasted 2,000/);
        assert.match(await user.tooltipAt(0.9, STRIP), /^Running in thread 1 Began at 8,000/);
        await user.press("ArrowDown", "ArrowDown", "Enter");
        assert.match(await user.tooltipAt(0.01, CALLS + 30), /^parse /);
        await user.press("0");
        await page.selectOption("#scope", { index: 2 });
        assert.match(await user.tooltipAt(0.7, CALLS + 10), /^sweep /);
    },

    // Widths: parse 3,000 + 2,000, serve 4,000, the removed audit 1,000, main's own 1,000, and sweep 2,000.
    async diff(user) {
        await user.open("diff");
        assert.deepEqual((await user.table()).slice(0, 2), ["+2.00k +2.00k 41.7% parse", "−1.00k −1.00k 0% audit"]);
        assert.match(await user.box(4.9 / 13, 2), /^parse .* Before 3,000 Now 5,000 Change \+2,000 \+66.7%$/);
        assert.match(await user.box(9.5 / 13, 2), /^audit .* Before 1,000 Now 0 Change −1,000 gone$/);
        const redness = async (across) => user.colour(across, 2).then(([red, , blue]) => red - blue);
        assert.ok((await redness(4 / 13)) > 40 && (await redness(9.9 / 13)) < -40);
        assert.ok(Math.abs(await redness(8 / 13)) < 15);
    },

    async hostile_text(user, page) {
        const shown = String.raw`</script><img src=x onerror=alert(1)>"'; \x0a\x1b[31m\\xff`;
        await user.open("hostile");
        assert.ok((await user.box(0.5, 2)).startsWith(shown));
        assert.ok((await user.table())[0].includes(shown));
        assert.deepEqual(await user.costedLines(), [`90.0% 90.0% 2 ${shown.replace("\\x0a", "")}`]);
        assert.match((await user.texts("#source h3"))[0], /^a<script><img/);
        assert.match(await page.title(), /^<\/script><img/);
        await user.press("3");
        assert.equal(await user.tooltipAt(0.51, STRIP), `Marker ${shown} ${shown} At 500`);
        assert.equal(await page.locator("img").count(), 0);
    },

    async inlined_frames(user) {
        await user.open("inlined");
        assert.match(await user.box(0.35, 3), /^tiny ?inlined .* Total 1,000 10.0% Self 1,000 10.0%$/);
        const [[, , inlinedBlue], [, , realBlue]] = [await user.colour(0.39, 3), await user.colour(0.29, 3)];
        assert.ok(inlinedBlue > 190 && realBlue < 140);
        assert.deepEqual(await user.texts("#function-rows em"), ["tiny"]);
    },

    // Forty frames of a library stand above main.
    async deep_start(user, page) {
        await user.open("deep");
        assert.match(await user.box(0.5, 1), /^main /);
        assert.match(await user.box(0.5, 2), /^(scope::)+work /);
        const [cell, name] = await Promise.all(
            [".name", ".name bdi"].map((part) => page.locator(`#function-rows ${part}`).first().boundingBox()),
        );
        assert.ok(name.width > cell.width && name.x + name.width <= cell.x + cell.width + 1, "the name's end shows");
    },

    async folded_paths(user, page) {
        await user.open("folded");
        assert.match((await user.texts("#note"))[0], /^[\d.]+% of the cost is in cold paths that were folded/);
        await page.click("#show-notes");
        assert.match((await user.texts("#notes"))[0], /--max-contexts/);
    },

    // 1,200 branches of 1,000 leaves. Each leaf costs 1, or 3 if it is among the first 100 of its branch.
    async pruned_paths(user) {
        await user.open("huge");
        assert.match(
            (await user.texts("#note"))[0],
            /leave out the 1,080,000 smallest of 1,201,201 .* hold 75.0% of Ir/,
        );
        assert.match(await user.box(0.5, 0), /Cost 1,440,000 /);
        await user.press("2");
        assert.match(await user.box(0.5 * (3600 / 1440000), 1), /Self 3,600 /);
        await user.click(0.9, 1, 2);
        assert.match(await user.box(0.5, 1), /Self 1,200 /);
        assert.match(await user.box(0.5, 2), /^Left out .* 1,200 /);
    },

    async without_paths(user, page) {
        await user.open("callgrind");
        assert.match((await user.texts("#note"))[0], /no call paths/);
        assert.equal(await page.isVisible("#canvas"), false);
        await page.click("#function-rows >> text=leaf");
        assert.match((await user.texts("#details"))[0], /Self 6 .* Callers .* 2× outer/);
    },
};

(async () => {
    const browser = await launch();
    const page = await browser.newPage({ viewport: { width: 1000, height: 700 }, reducedMotion: "reduce" });
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(`request: ${request.url()}`));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());

    const results = {};
    for (const [name, scenario] of Object.entries(scenarios)) {
        await page.emulateMedia({ colorScheme: "light" });
        await scenario(new Visitor(page), page).catch((error) => faults.push(error.stack));
        results[name] = faults.splice(0).join("\n");
    }
    console.log(JSON.stringify(results));
    await browser.close();
})();
