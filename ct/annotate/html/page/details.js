// The selected function's figures, callers and callees. They come from exact tables, not from the pruned tree.

import { selectedBox } from "./boxes.js";
import { isDiff, nameCell, placeOf, report } from "./data.js";
import { brief, byId, changeCell, count, element, facts, growth, percent, shareCell } from "./format.js";
import { briefCost, currentScope, currentTotal, exactCost, oldColumn, state, update } from "./state.js";

const MOST_NEIGHBOURS = 300;

/** @param {string} title @param {number[]} ours @param {number[]} theirs Columns of the scope's pairs. */
function neighbourList(title, ours, theirs) {
    const { calls, total } = currentScope().pairs;
    const [now, before] = [total[state.event], total[oldColumn()]];
    const weight = (/** @type {number} */ row) => (isDiff ? Math.abs(now[row] - before[row]) : now[row]);
    const rows = [];
    for (let row = ours.indexOf(state.id); row >= 0; row = ours.indexOf(state.id, row + 1)) rows.push(row);
    rows.sort((a, b) => weight(b) - weight(a) || now[b] - now[a]);
    const largest = weight(rows[0]);

    const lines = rows.slice(0, MOST_NEIGHBOURS).map((row) => {
        const cost = isDiff ? changeCell(now[row] - before[row], largest, briefCost) : shareCell(now[row], currentTotal());
        const times = element("span", "number faint", calls[row] ? `${brief(calls[row])}×` : "");
        if (calls[row]) times.title = `${count(calls[row])} calls, ${exactCost(now[row] / calls[row])} each`;
        const line = element("button", "row", cost, times, nameCell(theirs[row]));
        line.onclick = () => {
            update({ id: theirs[row], path: "" });
            byId("details").focus();
        };
        return line;
    });
    if (rows.length > lines.length)
        lines.push(element("p", "empty", `and ${count(rows.length - lines.length)} smaller`));
    return element("section", "", element("h3", "", title), ...(rows.length ? lines : [element("p", "empty", "None")]));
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
    const box = state.view === "flame" && selectedBox();
    if (box && box.now !== total[state.event][row]) rows.push(figures("This path", box.now, box.before));
    return facts(rows);
}

export function renderDetails() {
    const panel = byId("details");
    panel.scrollTop = 0;
    if (!state.id) return panel.replaceChildren(element("p", "empty", "Select a box or a function."));
    const { functions, pairs } = currentScope();
    const { name, short } = report.functions[state.id];
    const row = functions.id.indexOf(state.id);
    const head = element("div", "summary", nameCell(state.id), element("div", "faint", placeOf(state.id)));
    head.append(row < 0 ? element("div", "faint", "No cost is listed for it here.") : functionFacts(row));
    panel.replaceChildren(
        head,
        neighbourList("Callers", pairs.callee, pairs.caller),
        neighbourList("Callees", pairs.caller, pairs.callee),
    );
    if (name !== short)
        panel.append(element("section", "", element("h3", "", "Full name"), element("p", "code", name)));
}
