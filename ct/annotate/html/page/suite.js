// The table of a suite's benchmarks. A name is a link to that benchmark's own page, which is in the same file.

import { linkFields } from "./data.js";
import { barCell, byId, count, element, growth, signed } from "./format.js";
import { tell } from "./notice.js";

/** @type {Record<Benchmark["state"], string>} */
const STATE_TAGS = {
    broken: "did not run",
    unreadable: "no result",
    measured: "",
    repaired: "repaired",
    new: "new",
    gone: "gone",
    unmatched: "no match",
};

/** As a share of the old cost; 0 unless both sides have one. @param {Total | undefined} total */
function relativeChange(total) {
    const { before, now } = total ?? {};
    return before === undefined || now === undefined || now === before ? 0 : Math.min(10, (now - before) / before);
}

/** @param {Benchmark} benchmark @param {string} event */
function benchmarkName({ name, state, failed, block, iterations, totals }, event) {
    const link = Object.assign(
        element(block ? "a" : "span", "code", name),
        block && { href: `#${new URLSearchParams({ benchmark: name, event })}` },
    );
    const tag = STATE_TAGS[state] || (failed ? "failed" : "");
    const cell = element("td", "benchmark", link);
    if (tag) cell.append(" ", element("span", failed ? "tag failed" : "tag", tag));
    const isLevel = totals.some((total) => total.event === event && total.isLevel);
    if (iterations && !isLevel) cell.append(" ", element("small", "faint", "per iteration"));
    return cell;
}

/** @param {Suite} shown @param {Total | undefined} total @param {number} largest */
function benchmarkFigures({ isDiff }, total, largest) {
    const { before, now, isBytes } = total ?? {};
    const exact = (/** @type {number | undefined} */ cost) =>
        cost === undefined ? "" : count(cost) + (isBytes ? " B" : "");
    if (!isDiff) return [barCell(exact(now), (now ?? 0) / largest)];
    const change = relativeChange(total);
    const tone = change > 0 ? "worse" : change ? "better" : "faint";
    const [share, amount] =
        before === undefined || now === undefined ? [] : [growth(now, before), signed(now - before, exact)];
    return [barCell(share ?? "", change / largest, tone), change ? (amount ?? "") : "", exact(before), exact(now)];
}

/** @param {Suite} shown @param {string} event */
function renderSuite(shown, event) {
    const totals = shown.benchmarks.map((benchmark) => benchmark.totals.find((total) => total.event === event));
    const size = (/** @type {Total | undefined} */ total) =>
        shown.isDiff ? Math.abs(relativeChange(total)) : (total?.now ?? 0);
    const largest = totals.reduce((most, total) => Math.max(most, size(total)), 0);
    const titles = shown.isDiff ? ["Change", `Δ ${event}`, "Old", "New"] : [event];
    const head = element(
        "tr",
        "",
        element("th", "benchmark", "Benchmark"),
        ...titles.map((title) => element("th", "", title)),
    );

    const groups = shown.benchmarks.map((benchmark, row) => {
        const cells = benchmarkFigures(shown, totals[row], largest).map((figure) => element("td", "", figure));
        const name = benchmarkName(benchmark, totals[row] ? event : (benchmark.totals[0]?.event ?? ""));
        const group = element("tbody", "", element("tr", "", name, ...cells));
        const findings = benchmark.findings.flatMap(([heading, text]) => [
            element("dt", "", heading),
            element("dd", "", text),
        ]);
        const wide = Object.assign(element("td", "", element("dl", "", ...findings)), { colSpan: cells.length + 1 });
        if (findings.length) group.append(element("tr", "", wide));
        return group;
    });
    byId("benchmarks").replaceChildren(element("thead", "", head), ...groups);
}

/** @param {Suite} shown */
export function startSuite(shown) {
    const { benchmarks, summary, per, leftOut } = shown;
    document.body.classList.add("overview");
    byId("verdict").textContent = summary;
    byId("verdict").classList.toggle(
        "failed",
        benchmarks.some(({ failed }) => failed),
    );
    const hasLevels = benchmarks.some(({ totals }) => totals.some(({ isLevel }) => isLevel));
    const notes = [
        per && `Costs are for each call of ${per}${hasLevels ? ", apart from PeakBytes and LeakBytes" : ""}.`,
        ...shown.notes,
        leftOut && `${count(leftOut)} benchmarks had no room for their graphs. --benchmark=NAME makes the page of one.`,
    ];
    byId("suite-notes").append(...notes.flatMap((note) => (note ? [element("p", "faint", note)] : [])));

    // The table opens on the event that the worst benchmark was judged by.
    const events = new Set(benchmarks.flatMap(({ totals }) => totals.map(({ event }) => event)));
    const worst = benchmarks.find(({ totals }) => totals.length);
    const choice = /** @type {HTMLSelectElement} */ (byId("event"));
    for (const event of events) choice.add(new Option(event));
    choice.hidden = events.size < 2;
    const wanted = linkFields().get("event") ?? "";
    choice.value = events.has(wanted) ? wanted : (worst?.totals[worst.judged].event ?? "");
    choice.onchange = () => {
        history.replaceState(history.state, "", `#${new URLSearchParams({ event: choice.value })}`);
        renderSuite(shown, choice.value);
    };
    renderSuite(shown, choice.value);
    const named = linkFields().get("benchmark");
    if (named !== null) tell(`This page has no profile of the benchmark “${named}”.`);
}
