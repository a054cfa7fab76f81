// The page of a suite.
const assert = require("node:assert/strict");

module.exports = {
    async suite_comparison(user, page) {
        await user.open("suites");
        assert.equal(await user.text("#verdict"), "2 of 5 benchmarks failed");
        const rows = await user.texts("#benchmarks tbody tr:first-child");
        assert.deepEqual(rows, [
            "hangs did not run",
            "<i>a&b=c failed +6.2% +620 10,000 10,620",
            "loop per iteration −50.0% −500 1,000 500",
            "added new 2,000",
            "left gone 3,000",
        ]);
        const findings = await user.texts("#benchmarks dl");
        assert.equal(findings[0], "Problem It timed out");
        assert.match(findings[1], /^Limit Ir rose by 620 .* above the limit of 1% Function parse, \+620 in itself/);

        await user.clickText("#benchmarks a", "a&b=c");
        await user.ready("#list-rows .row");
        assert.equal(await user.text("#title"), "<i>a&b=c");
        assert.match(await user.box(0.5, 2), /^parse .* Before 9,000 Now 9,620 /);
        await user.press("2");
        await user.reload();
        assert.match(await user.box(0.5, 1), /^parse /);
        await page.click("#to-suite");
        await user.ready("#benchmarks a");
        await user.clickText("#benchmarks a", "loop");
        await user.ready("#list-rows .row");
        assert.match(await user.box(0.5, 0), /Before 1,000 Now 500 /);
        await page.evaluate(() => history.back());
        await user.ready("#benchmarks a");
    },

    async a_peak_is_not_for_one_iteration(user, page) {
        await user.open("heap-suite");
        assert.deepEqual(await user.texts("#benchmarks tbody tr"), ["loop per iteration 250"]);
        await page.select("#event", "PeakBytes");
        assert.deepEqual(await user.texts("#benchmarks tbody tr"), ["loop 3,145,728 B"]);
    },

    async one_folder(user) {
        await user.open("suite", "#benchmark=hangs");
        assert.match(await user.text("#notice"), /no profile of the benchmark “hangs”/);
        assert.deepEqual(await user.texts("#benchmarks tbody tr:first-child"), [
            "<i>a&b=c 10,620",
            "added 2,000",
            "hangs did not run",
            "loop per iteration 500",
        ]);
        await user.open("suite", "#benchmark=added");
        assert.match(await user.box(0.5, 1), /^main .* Total 2,000 100%/);
    },
};
