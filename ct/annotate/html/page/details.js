// The middle panel: the selected function's figures, callers and callees, or the selected marker. The figures come from
// exact tables, not from the pruned tree.

import { selectedBox, selectedPathBox } from "./boxes.js";
import { isDiff, report } from "./data.js";
import { findFunction } from "./find.js";
import { focusSelectedBox } from "./flame.js";
import { brief, byId, changeCell, count, element, facts, growth, percent, shareCell } from "./format.js";
import { describeMark, describeSlowCall, describeSpan, selectedSlowCall } from "./moments.js";
import { describeFunction, nameCell } from "./names.js";
import { COSTS, SELECTION, briefCost, currentScope, currentTotal, exactCost, functionRow } from "./state.js";
import { oldColumn, select, state, watch } from "./state.js";
import { selectedMark, selectedSpan } from "./tracks.js";

/** How many callers or callees are listed at first. Each click on the last row lists several times as many more. */
const FIRST_NEIGHBOURS = 50;

/** @param {string} title @param {Node[]} children */
function section(title, ...children) {
    return element("section", "", element("h3", "", title), ...children);
}

/** The first `limit` lines, and a button that puts more in its own place.
 * @param {number[]} rows @param {(row: number) => Node} line @param {number} limit @returns {Node[]} */
function firstLines(rows, line, limit) {
    const rest = rows.slice(limit);
    const more = element(
        "button",
        "more",
        `Show ${rest.length > 10 * limit ? "more" : "all"} of the ${count(rest.length)} smaller`,
    );
    more.onclick = () => more.replaceWith(...firstLines(rest, line, 10 * limit));
    return [...rows.slice(0, limit).map(line), ...(rest.length ? [more] : [])];
}

/** @param {string} title @param {number[]} ours @param {number[]} theirs Columns of the scope's pairs. */
function neighbourList(title, ours, theirs) {
    const { calls, total } = currentScope().pairs;
    const [now, before] = [total[state.event], total[oldColumn()]];
    const weight = (/** @type {number} */ row) => (isDiff ? Math.abs(now[row] - before[row]) : now[row]);
    const rows = [];
    for (let row = ours.indexOf(state.id); row >= 0; row = ours.indexOf(state.id, row + 1)) rows.push(row);
    rows.sort((a, b) => weight(b) - weight(a) || now[b] - now[a]);
    const largest = weight(rows[0]);

    const line = (/** @type {number} */ row) => {
        const cost = isDiff
            ? changeCell(now[row] - before[row], largest, briefCost)
            : shareCell(now[row], currentTotal(), exactCost);
        const times = element("span", "number faint", calls[row] ? `${brief(calls[row])}×` : "");
        if (calls[row]) times.title = `${count(calls[row])} calls, ${exactCost(now[row] / calls[row])} each`;
        const button = element("button", "row", cost, times, nameCell(theirs[row]));
        button.dataset.id = String(theirs[row]);
        return button;
    };
    return section(
        title,
        ...(rows.length ? firstLines(rows, line, FIRST_NEIGHBOURS) : [element("p", "empty", "None")]),
    );
}

/** @param {number} row */
function functionFacts(row) {
    const { calls, self, total } = currentScope().functions;
    /** @param {string} name @param {number} now @param {number} before */
    const figures = (name, now, before) =>
        isDiff
            ? [name, `${briefCost(before)} → ${briefCost(now)}`, growth(now, before)]
            : [name, exactCost(now), percent(now, currentTotal())];
    const rows = [
        figures("Total", total[state.event][row], total[oldColumn()][row]),
        figures("Self", self[state.event][row], self[oldColumn()][row]),
    ];
    if (calls[row]) rows.push(["Calls", count(calls[row]), `${briefCost(total[state.event][row] / calls[row])} each`]);
    const box = selectedPathBox();
    if (box && box.now !== total[state.event][row]) rows.push(figures("This path", box.now, box.before));
    return facts(rows);
}

/** The selected call, if there is one. */
function callSections() {
    const [span, slow] = [selectedSpan(), selectedSlowCall()];
    const sections = [];
    if (span)
        sections.push(section(`This call, in ${span.band.track.name}`, element("div", "inset", ...describeSpan(span))));
    if (slow) sections.push(section("This call", element("div", "inset", ...describeSlowCall(slow))));
    return sections;
}

function tracedSections() {
    const traced = currentScope().traced.find(({ id }) => id === state.id);
    if (!traced) return [];
    const names = /** @type {const} */ (["minimum", "median", "mean", "p99", "maximum"]);
    const table = facts(names.map((name) => [name, count(traced[name])]));
    return [section(`Instructions in each of ${count(traced.count)} traced calls`, element("div", "inset", table))];
}

function functionDetails() {
    const { pairs } = currentScope();
    const { name, short } = report.functions[state.id];
    const [row, calls] = [functionRow(state.id), callSections()];
    const figures = row < 0 ? element("div", "faint", "No cost is listed for it here.") : functionFacts(row);
    const head = element("div", "summary", ...describeFunction(state.id));
    if (calls.length) calls.push(section("All its calls", element("div", "inset", figures)));
    else head.append(figures);
    return [
        head,
        ...calls,
        ...tracedSections(),
        neighbourList("Callers", pairs.callee, pairs.caller),
        neighbourList("Callees", pairs.caller, pairs.callee),
        ...(name === short ? [] : [section("Full name", element("div", "inset code quoted", name))]),
    ];
}

function renderDetails() {
    const mark = selectedMark();
    const panel = byId("details");
    byId("details-title").textContent = mark ? mark.band.track.name : "Callers and callees";
    if (mark) panel.replaceChildren(element("div", "summary", ...describeMark(mark)));
    else
        panel.replaceChildren(
            ...(state.id ? functionDetails() : [element("p", "empty", "Select a box or a function.")]),
        );
    panel.scrollTop = 0;
}

/** Stays on the selected path, if the function is next to its box there. @param {number} id */
function selectNeighbour(id) {
    const box = selectedPathBox();
    const next = [box?.parent, ...(box?.children ?? [])].find((other) => other?.id === id);
    select(id, next?.path);
}

export function startDetails() {
    const panel = byId("details");
    // A click replaces the rows, so the second one of a double-click goes to the function that the first chose.
    let clicked = 0;
    panel.onmousedown = (event) => void (event.detail > 1 && clicked && event.preventDefault());
    panel.onclick = ({ target, detail }) => {
        if (detail < 2) clicked = Number(/** @type {Element} */ (target).closest("button")?.dataset.id ?? 0);
        if (!clicked) return;
        if (detail < 2) selectNeighbour(clicked);
        else if (selectedBox()) focusSelectedBox();
        else findFunction(clicked);
        panel.focus();
    };
    watch(["view", ...COSTS, ...SELECTION], renderDetails);
}
