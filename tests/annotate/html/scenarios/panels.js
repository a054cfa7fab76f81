// The table, the callers and callees, the source, the heap and the header.
const assert = require("node:assert/strict");
const { STRIP } = require("../visitor.js");

module.exports = {
    async table(user) {
        await user.open("shop");
        assert.deepEqual((await user.table()).slice(0, 2), ["50.0% 50.0% 40 copy", "20.0% 20.0% 1 sweep"]);
        await user.clickText("#list-head button", "Total");
        assert.equal((await user.table())[0], "10.0% 80.0% 1 main");
        await user.clickText("#list-head button", "Total");
        assert.equal((await user.table())[0], "20.0% 20.0% 1 sweep");
        await user.choose("copy");
        assert.deepEqual(await user.texts("#details section"), [
            "Callers 30.0% 30× serve 20.0% 10× parse",
            "Callees None",
        ]);
        await user.clickText("#details button", "parse");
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

    async event_and_thread(user, page) {
        await user.open("shop");
        await page.select("#thread", "2");
        assert.deepEqual(await user.table(), ["100% 100% 1 sweep"]);
        assert.match(await user.box(0.1, 1), /^sweep .* Total 2,000 100%/);
        await page.select("#thread", "0");
        await page.select("#event", "Dr");
        assert.equal((await user.table())[0], "60.0% 80.0% 1 parse");
        assert.match(await user.box(0.79, 2), /^parse .* Total 800 80.0%/);
    },

    async heap(user, page) {
        await user.open("shop");
        assert.equal(await user.sees("#heap"), false);
        await user.open("heap");
        const { x, y, width } = await user.rectangle("#heap-plot");
        assert.equal(Math.round((await user.rectangle("#heap-peak")).x), Math.round(x + width / 2));
        await page.mouse.move(x + width / 4, y + 9);
        assert.deepEqual(await user.texts("#heap output"), ["1.00 KiB after 250 instructions"]);
        await page.mouse.move(x + 0.75 * width, y + 9);
        assert.deepEqual(await user.texts("#heap output"), ["100 B, and briefly 3.00 MiB, after 750 instructions"]);
        await user.clickText("#heap button", "peak 3.00 MiB");
        assert.match(await user.box(0.9, 2), /^holder .* Total 3,145,728 B 100% .* Calls 2 1.50 MiB each$/);
        await user.clickText("#heap button", "100 B at the end");
        assert.match(await user.box(0.9, 1), /^main .* Self 100 B 100%/);
    },

    async hostile_text(user, page) {
        const shown = String.raw`</script><img src=x onerror=alert(1)>"'; \x0a\x1b[31m\\xff`;
        await user.open("hostile");
        assert.ok((await user.box(0.5, 2)).startsWith(shown));
        assert.ok((await user.table())[0].includes(shown));
        assert.deepEqual(await user.costedLines(), [`90.0% 90.0% 2 ${shown.replace("\\x0a", "")}`]);
        assert.match(await user.text("#source h3"), /^a<script><img/);
        assert.match(await page.title(), /^<\/script><img/);
        await user.press("3");
        assert.equal(await user.tooltipAt(0.51, STRIP), `Marker ${shown} At 500 ${shown}`);
        assert.equal((await page.$$("img")).length, 0);
    },

    async without_paths(user) {
        await user.open("callgrind");
        assert.match(await user.text("#note"), /no call paths/);
        assert.equal(await user.sees("#canvas"), false);
        await user.choose("leaf");
        assert.match(await user.text("#details"), /Self 6 .* Callers .* 2× outer/);
    },

    async cost_of_less_than_one_for_each_call(user, page) {
        await user.open("names");
        await page.select("#event", "D1mr");
        assert.match(await user.box(0.5, 2), /^lookup .* Total 466,938 .* Calls 1,251,128 0.37 each$/);
        await user.click(0.5, 2);
        assert.match(await user.text(".summary"), / Calls 1,251,128 0.37 each$/);
    },

    // After the first click, the callee of the callee is in the same place.
    async double_click_on_a_callee(user) {
        await user.open("deep");
        await user.search("layer_41");
        await user.choose("layer_41");
        await user.clickText("#details .row", "layer_42", 2);
        assert.match(await user.text(".summary"), /^layer_42 /);
        assert.match(await user.link(), /path=/);
    },

    async every_caller_is_reachable(user) {
        await user.open("crowd");
        await user.choose("shared");
        await user.clickText("#details .more", "of the 650 smaller");
        await user.clickText("#details .more", "of the 150 smaller");
        assert.equal((await user.texts("#details .row")).length, 700);
        await user.clickText("#details .row", "caller_001");
        assert.match(await user.text(".summary"), /^caller_001 /);
    },

    async only_my_code(user, page) {
        await user.open("deep");
        await page.click("#mine");
        assert.match(await user.box(0.5, 1), /^main /);
        assert.match(await user.box(0.5, 2), /work .* Total 3 100% Self 3 100%/);
        assert.equal((await user.table()).length, 2);
        await user.reload();
        assert.equal((await user.table()).length, 2);
        await user.press("m");
        assert.match(await user.text(".summary"), /work .* Total 3 100% Self 2 /);
        await user.open("callgrind");
        assert.equal(await user.sees("#mine"), false);
    },

    async script_opens_with_only_its_own_code(user, page) {
        await user.open("script");
        assert.match(await user.box(0.5, 1), /^fib .* Total 900 90.0% Self 900 /);
        assert.match(await user.box(0.95, 1), /^<hidden> what ran under none /);
        await page.click("#mine");
        await user.reload();
        assert.match(await user.box(0.5, 1), /^Py_Main /);
    },

    async theme_is_remembered(user, page, browser) {
        const [light, dark] = ["rgb(255, 255, 255)", "rgb(20, 23, 28)"];
        const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        await user.open("shop");
        const lightBox = await user.colour(0.3, 1);
        assert.equal(await background(), light);
        await user.press("t");
        assert.ok(lightBox[1] > (await user.colour(0.3, 1))[1] + 10);
        await user.open("shop");
        assert.equal(await background(), dark);
        await page.evaluate(() => localStorage.clear());

        const deny = () =>
            Object.defineProperty(window, "localStorage", {
                get: () => {
                    throw new DOMException("denied", "SecurityError");
                },
            });
        const { identifier } = await page.evaluateOnNewDocument(deny);
        await user.open("shop");
        await assert.rejects(
            page.evaluate(() => localStorage.length),
            /denied/,
        );
        await user.press("t", "2");
        await user.reload();
        assert.equal(await background(), dark);
        await page.removeScriptToEvaluateOnNewDocument(identifier);

        // Only Chromium can be told that the system's theme has changed.
        if (browser !== "chromium") return;
        await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
        await user.open("shop");
        assert.equal(await background(), dark);
        await page.emulateMediaFeatures([]);
    },
};
