// The address, and the browser's history.
const assert = require("node:assert/strict");
const { CALLS, ROW, TITLE } = require("../visitor.js");

module.exports = {
    async keyboard_and_link(user, page) {
        await user.open("shop");
        await user.press("ArrowUp", "ArrowRight", "Enter", "ArrowDown");
        await page.waitForFunction(() => /^#function=copy&left=/.test(location.hash));
        const fragment = await page.evaluate(() => location.hash);
        await user.open("shop", fragment);
        assert.match(await user.text(".summary"), /^copy .* This path 2,000 20.0%$/);
        assert.match(await user.box(0.01, 2), /^parse /);
        await user.open(
            "shop",
            fragment.replace(
                /.*&page/,
                "#view=x&event=9&thread=-1&key=1&path=7.7&left=2&item=span.9.x&list=x&sort=constructor&page",
            ),
        );
        assert.match(await user.box(0.01, 2), /^serve /);
    },

    async back_gives_the_earlier_view(user, page) {
        await user.open("shop");
        await user.click(0.5, 2);
        const pictures = [await user.picture()];
        for (const step of [() => user.press("Enter"), () => user.press("2"), () => page.select("#thread", "2")]) {
            await step();
            pictures.push(await user.picture());
        }
        assert.equal(new Set(pictures).size, 4);
        for (const index of [2, 1, 0]) {
            await user.go(-1);
            assert.ok((await user.picture()) === pictures[index], `back to picture ${index}`);
        }
        await user.go(2);
        assert.ok((await user.picture()) === pictures[2], "forward");
    },

    async a_drag_is_one_step(user, page) {
        await user.open("shop");
        await user.press("+");
        const before = await user.picture();
        // The moves come from within the page, so that a busy machine cannot put a long pause between two.
        const drag = async (canvas) => {
            canvas.setPointerCapture = () => {};
            const send = (type, clientX) => canvas.dispatchEvent(new PointerEvent(type, { clientX }));
            send("pointerdown", 500);
            for (const x of [480, 460, 440]) {
                send("pointermove", x);
                for (let turn = 0; turn < 5; turn++) await null;
            }
            send("pointerup", 440);
        };
        await page.$eval("#canvas", drag);
        assert.ok((await user.picture()) !== before);
        await user.go(-1);
        assert.ok((await user.picture()) === before);
    },

    async reload_deep_in_a_graph(user) {
        await user.open("deep");
        await user.press("2");
        await user.scroll(10 * ROW);
        await user.scroll(20 * ROW);
        await user.click(0.3, 5);
        assert.match(await user.text(".summary"), /^layer_17 /);
        const picture = await user.picture();
        await user.reload();
        assert.ok((await user.picture()) === picture, "after a reload");
        await user.open("deep", await user.link());
        assert.ok((await user.picture()) === picture, "from the link");
    },

    async reload_in_an_open_track(user) {
        await user.open("tracks", "#view=timeline");
        await user.clickAt(0.5, TITLE);
        await user.scroll(30 * ROW);
        await user.clickAt(0.3, CALLS + 10, 2);
        assert.match(await user.tooltipAt(0.99, CALLS + 10), /^level_30 /);
        const picture = await user.picture();
        await user.reload();
        assert.ok((await user.picture()) === picture, "after a reload");
        await user.open("tracks", await user.link());
        assert.ok((await user.picture()) === picture, "from the link");
    },

    async link_from_another_build(user, page) {
        const follow = async (from, name, to) => {
            await user.open(from);
            await user.choose(name, 2);
            await user.open(to, await user.link());
            return [await user.text("#details"), await user.text("#notice")];
        };
        const [details, notice] = await follow("shop", "copy", "rebuilt");
        assert.match(details, /^copy .* Total 700 .* This path 200 /);
        assert.equal(notice, "");
        // The rebuilt program has another sweep in another file, and other code at the offset.
        for (const [from, name] of [
            ["shop", "parse"],
            ["shop", "sweep"],
            ["names", "shop+0x4000"],
        ]) {
            const [details, notice] = await follow(from, name, "rebuilt");
            assert.equal(details, "Select a box or a function.");
            assert.ok(notice.endsWith(`does not have the function “${name}”.`), notice);
        }
        await user.open("shop");
        await page.select("#event", "Dr");
        await page.select("#thread", "2");
        await user.open("rebuilt", await user.link());
        assert.match(await user.text("#notice"), /the event “Dr”, or the thread “2”/);
    },
};
