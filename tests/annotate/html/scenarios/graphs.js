// The flame graphs, of one profile and of a diff.
const assert = require("node:assert/strict");
const { ROW } = require("../visitor.js");

module.exports = {
    async flame(user) {
        await user.open("shop");
        assert.match(await user.box(0.5, 0), /^Everything Cost 10,000 100%$/);
        assert.match(await user.box(0.79, 1), /^main .* Total 8,000 80.0% Self 1,000 10.0% Calls 1 /);
        assert.match(await user.box(0.81, 1), /^sweep /);
        assert.match(await user.box(0.5, 3), /^copy .* Total 2,000 .* Calls 10 200 each$/);
        assert.equal(await user.box(0.35, 3), "");
        assert.match(await user.text("footer"), /nothing was folded or left out/);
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

    async bottom_up(user, page) {
        await user.open("shop");
        await page.click("#view-callers");
        assert.match(await user.box(0.49, 1), /^copy .* Self 5,000 50.0%$/);
        assert.match(await user.box(0.29, 2), /^serve .* of copy .* 3,000 30.0%$/);
        assert.match(await user.box(0.31, 2), /^parse .* 2,000 20.0%$/);
        assert.match(await user.box(0.31, 3), /^main .* 2,000 20.0%$/);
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

    async inlined_frames(user) {
        await user.open("inlined");
        assert.match(await user.box(0.35, 3), /^tiny ?inlined .* Total 1,000 10.0% Self 1,000 10.0%$/);
        const [[, , inlinedBlue], [, , realBlue]] = [await user.colour(0.39, 3), await user.colour(0.29, 3)];
        assert.ok(inlinedBlue > 190 && realBlue < 140);
        assert.deepEqual(await user.texts("#list-rows em"), ["tiny"]);
    },

    // Forty frames of a library stand above main.
    async deep_start(user) {
        await user.open("deep");
        assert.match(await user.box(0.5, 1), /^main /);
        assert.match(await user.box(0.5, 2), /^(scope::)+work /);
        const [cell, name] = await Promise.all(
            [".name", ".name bdi"].map((part) => user.rectangle(`#list-rows ${part}`)),
        );
        assert.ok(name.width > cell.width && name.x + name.width <= cell.x + cell.width + 1, "the name's end shows");
    },

    async folded_paths(user, page) {
        await user.open("folded");
        assert.match(await user.text("#note"), /^[\d.]+% of the cost is in cold paths that were folded/);
        await page.click("#show-notes");
        assert.match(await user.text("#notes"), /--max-contexts/);
    },

    // 1,200 branches of 1,000 leaves. Each leaf costs 1, or 3 if it is among the first 100 of its branch.
    async pruned_paths(user) {
        await user.open("huge");
        assert.match(await user.text("#note"), /leave out the 1,080,000 smallest of 1,201,201 .* hold 75.0% of Ir/);
        assert.match(await user.box(0.5, 0), /Cost 1,440,000 /);
        await user.press("2");
        assert.match(await user.box(0.5 * (3600 / 1440000), 1), /Self 3,600 /);
        await user.click(0.9, 1, 2);
        assert.match(await user.box(0.5, 1), /Self 1,200 /);
        assert.match(await user.box(0.5, 2), /^Left out .* 1,200 /);
    },

    // The tree gives serve 3,000 and tiny 1,000, and has no tiny_too at all.
    async bottom_up_has_the_tables_self_cost(user) {
        await user.open("cold");
        await user.press("2");
        assert.match(await user.box(0.39, 1), /^tiny_too.* Self 4,000 40.0%$/);
        assert.match(await user.box(0.39, 2), /^Left out .* 4,000 40.0%$/);
        assert.match(await user.box(0.69, 1), /^tiny ?inlined.* Self 3,000 30.0%$/);
        await user.choose("serve", 2);
        await user.press("Escape", "Enter");
        assert.match(await user.box(0.99, 1), /^serve .* Self 1,000 10.0%$/);
        assert.match(await user.box(0.65, 2), /^parse .* with some inlined code .* 2,000 20.0%$/);
        assert.match(await user.box(0.99, 2), /^main .* 1,000 10.0%$/);
        await user.open("cold-diff");
        await user.press("2");
        assert.match(await user.box(0.1, 1), /^serve .* in the table is 1,000 → 1,000\. .* inlined .* Now 4,000 /);
    },

    async inlined_function_without_a_box(user) {
        await user.open("cold");
        await user.choose("tiny_too", 2);
        assert.match(
            await user.text("#notice"),
            /^tiny_too has no box .* too cold .* selected box is other, which holds it/,
        );
        await user.open("cold-diff");
        await user.clickText("#list-rows .row", "+600", 2);
        assert.match(await user.text("#notice"), /^tiny has no box .* only real frames\. The selected box is serve,/);
        assert.match(await user.text(".summary"), /^tiny ?inlined .* Total 2.40k → 3.00k \+25.0% Self [^A-Z]*$/);
        assert.match(await user.link(), /path=\w+\.\w+&/);
        await user.choose("vanished");
        assert.equal(await user.text("#notice"), "");
        assert.match(
            await user.text("#source-remarks"),
            /^It is gone from the new profile.* It was in shop.c:55 · shop\.$/,
        );
    },
};
