// The search box.
const assert = require("node:assert/strict");

module.exports = {
    async search(user, page) {
        await user.open("shop");
        await user.press("/");
        await page.keyboard.type("SE");
        assert.deepEqual(await user.table(), ["10.0% 40.0% 2 serve", "10.0% 30.0% 1 parse"]);
        assert.deepEqual(await user.texts("#matched"), ["70.0% match"]);
        assert.equal((await user.colour(0.3, 2))[3], 255);
        assert.ok((await user.colour(0.3, 1))[3] < 100);
        await user.press("Enter", "Enter");
        assert.match(await user.text(".summary"), /^parse /);
        await user.press("Escape");
        assert.equal((await user.table()).length, 5);
    },

    async search_gives_the_tables_share(user) {
        await user.open("cold");
        assert.equal(await user.search("tiny_too"), "40.0% match");
        assert.equal(await user.search("tiny"), "70.0% match");
        assert.equal(await user.search("r"), "90.0% match");
        assert.equal(await user.search("nothing"), "no match");
        await user.open("cold-diff");
        assert.equal(await user.search("tiny_too"), "0% → 40.0%");
        assert.equal(await user.search("vanished"), "42.6% → 0%");
    },

    async search_finds_a_label(user) {
        await user.open("names");
        for (const [text, name] of [
            ["Sorter::operator()", "Sorter::operator()"],
            ["operator*", "Cursor::operator*"],
            ["…rter::operator()", "Sorter::operator()"],
            ["lookup ", "lookup"],
            ["lo*up", "lookup"],
            ["char*", "lookup"],
        ]) {
            await user.search(text);
            assert.deepEqual(await user.texts("#list-rows bdi"), [name], text);
        }
    },

    // The window is 960 pixels wide. One page has every control, and the other few.
    async search_box_has_room(user) {
        for (const name of ["shop", "cold-diff"]) {
            await user.open(name);
            assert.match(await user.search("serve"), /%/);
            const { width, right } = await user.rectangle("#search");
            assert.ok(width >= 150 && right <= 960, `${width} pixels up to ${right}`);
        }
    },
};
