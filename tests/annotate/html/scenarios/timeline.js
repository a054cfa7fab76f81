// The timeline, its markers, and the slowest calls.
const assert = require("node:assert/strict");
const { CALLS, ROW, STRIP, TITLE } = require("../visitor.js");

module.exports = {
    async timeline(user, page) {
        await user.open("shop");
        await user.press("3");
        assert.match(await user.tooltipAt(0.21, CALLS + 30), /^parse .* Began at 2,000 Lasted 2,000 20.0%$/);
        assert.equal(await user.tooltipAt(0.19, CALLS + 30), "");
        assert.match(await user.tooltipAt(0.31, STRIP), /^Marker parsed At 3,000 12 rows$/);
        assert.match(await user.tooltipAt(0.7, STRIP), /^System call futex Began at 6,000 Lasted 2,000/);
        assert.match(await user.tooltipAt(0.9, STRIP), /^Running in thread 1 Began at 8,000/);
        await user.press("ArrowDown", "ArrowDown", "Enter");
        assert.match(await user.tooltipAt(0.01, CALLS + 30), /^parse /);
        await user.press("0");
        await page.select("#thread", "2");
        assert.match(await user.tooltipAt(0.7, CALLS + 10), /^sweep /);
    },

    async selected_call_is_in_the_panel(user) {
        await user.open("shop", "#view=timeline");
        await user.clickAt(0.3, CALLS + 30);
        assert.equal(
            await user.text("#details section"),
            "This call, in Thread 1 (shop) Began at 2,000 Lasted 2,000 20.0%",
        );
    },

    async title_stays_in_view(user) {
        await user.open("tracks", "#view=timeline");
        await user.clickAt(0.5, TITLE);
        await user.scroll(30 * ROW);
        assert.match(await user.tooltipAt(0.5, TITLE), /^Thread 1 /);
    },

    async selection_goes_with_its_thread(user, page) {
        await user.open("tracks", "#view=timeline");
        await user.clickAt(0.3, CALLS + 30);
        await page.select("#thread", "1");
        assert.match(await user.text("#details"), /^level_1 .* This call, in Thread 1 /);
        // The other thread has a level_1 too.
        await page.select("#thread", "2");
        assert.equal(await user.text("#details"), "Select a box or a function.");
        for (const key of ["ArrowDown", "ArrowDown", "ArrowUp", "ArrowUp"]) {
            await user.press(key);
            assert.match(await user.text("#details"), /This call, in Thread 2 /);
        }
    },

    async adjacent_markers(user) {
        await user.open("tracks", "#view=timeline");
        assert.match(await user.tooltipAt(0.505, STRIP), /^3 markers first a second b third long/);
        for (const name of ["first", "second", "third", "first"]) {
            await user.clickAt(0.505, STRIP);
            assert.match(await user.text("#details"), new RegExp(`^Marker ${name} `));
        }
        await user.press("ArrowRight");
        assert.equal(await user.text("#details"), "Marker second At 50,001 b");
        assert.deepEqual(await user.texts("#list-tabs button"), ["Functions 60", "Markers 4"]);
    },

    async long_payload(user, page) {
        await user.open("tracks");
        assert.equal(await user.search("NEEDLE"), "");
        await user.press("Enter");
        assert.equal((await user.table()).length, 1);
        assert.equal(await user.text("#details"), `Marker last At 90,000 ${"long".repeat(200)}needle`);
        const overflow = (element) => element.scrollWidth - element.clientWidth;
        assert.equal(await page.$eval("#details", overflow), 0);
        for (const across of [0.505, 0.905]) {
            assert.match(await user.tooltipAt(across, STRIP), /longlong/);
            const { left, right, top, bottom } = await user.rectangle("#tooltip");
            assert.ok(left >= 0 && right <= 960 && top >= 0 && bottom <= 740);
            assert.equal(await page.$eval("#tooltip", overflow), 0);
        }
    },

    // Parts 1, 2 and 4 of one call of main, each of 1,000 instructions, and named out of order.
    async run_in_parts(user) {
        await user.open("parts", "#view=timeline");
        assert.equal(await user.text("#note"), "Part 3 of the run is missing here.");
        assert.match(
            await user.tooltipAt(0.1, CALLS + 10),
            /^main .* at 0 .* is cut: it was still open at the part's end\.$/,
        );
        assert.match(await user.tooltipAt(0.4, CALLS + 10), /^main .* at 1,000 .* began before .*, and was still open/);
        assert.match(await user.tooltipAt(0.6, CALLS + 10), /^No part 3 Began at 2,000 Lasted 1,000/);
        assert.match(
            await user.tooltipAt(0.9, CALLS + 10),
            /^main .* at 3,000 .* began before this part of the run\.$/,
        );
        assert.equal(await user.tooltipAt(0.4, CALLS + 40), "");
        const notch = (across) => user.pixel(across, CALLS + 9).then(([, , blue]) => blue > 220);
        assert.deepEqual([await notch(0.2515), await notch(0.0015)], [true, false]);
    },

    // The calls of t_spin(n) are 1, 1000 and 10 turns of one loop.
    async slowest_calls(user, page) {
        await user.open("traced");
        await page.click("#list-tabs [name=calls]");
        const calls = (await user.table()).map((row) => row.replace(/^\S+ t_spin ?/, ""));
        assert.deepEqual(calls, ['(n=1000, why="<b>") = 1000', '(n=10, why="c") = 10', '(n=1, why="a") = 1']);
        await user.search("n=10,");
        assert.equal((await user.table()).length, 1);
        await user.press("Escape");
        await user.clickText("#list-rows .row", "n=1000", 2);
        assert.match(
            await user.text("#details"),
            /This call \(n=1000, why="<b>"\) = 1000 Instructions .* each of 3 traced calls/,
        );
        assert.deepEqual(await user.texts("nav [aria-pressed=true], #reset"), ["Timeline", "Reset zoom"]);
        await user.press("Escape", "Enter", "m");
        assert.match(await user.tooltipAt(0.5, CALLS + 30), /^t_spin .* \(n=1000, why="<b>"\) = 1000 Began at/);
    },
};
