// The listings of the slowest calls and of the markers.

import { findSlowCall, showView } from "./find.js";
import { barCell, brief, count, element } from "./format.js";
import { slowCalls } from "./moments.js";
import { nameCell, shortName } from "./names.js";
import { currentSearch } from "./search.js";
import { currentScope, select, state } from "./state.js";
import { moveToMark, revealSpan, shownBands, spanOfCall } from "./tracks.js";

/** A cell of the user's text. @param {string} text @param {string} remark */
function textCell(text, remark) {
    const cell = element("span", "name", element("span", "", text), element("small", "", remark));
    return Object.assign(cell, { title: `${text} ${remark}` });
}

/** @param {string} figure @param {string} help @param {string} name */
function twoHeads(figure, help, name) {
    return () => [Object.assign(element("span", "number", figure), { title: help }), element("span", "", name)];
}

/** @returns {Listing} */
export function slowCallListing() {
    const calls = slowCalls(currentScope());
    const search = currentSearch();
    const choose = (/** @type {number} */ row) => {
        const call = calls[row];
        select(call.id, state.view === "flame" ? call.path.join(".") : "", `slow.${row}`);
        const span = state.view === "timeline" && spanOfCall(call.id, call);
        if (span) revealSpan(span);
    };
    return {
        size: calls.length,
        order: [...calls.keys()].filter(
            (row) =>
                !search || search.functions[calls[row].id] || search.test(shortName(calls[row].id) + calls[row].values),
        ),
        columns: "62px 1fr",
        heads: twoHeads("Ir", "The instructions of the call, with all that it called", "Call"),
        cells(row) {
            const { id, cost, values } = calls[row];
            const name = nameCell(id, values);
            name.classList.add("with-values");
            name.title += values;
            return [Object.assign(barCell(brief(cost), cost / calls[0].cost), { title: count(cost) }), name];
        },
        isSelected: (row) => state.item === `slow.${row}`,
        choose,
        open(row) {
            choose(row);
            findSlowCall();
        },
    };
}

/** @returns {Listing} */
export function markListing() {
    const marks = shownBands().flatMap((band) => band.track.marks.map((mark, row) => ({ band, row, ...mark })));
    marks.sort((a, b) => a.band.track.process - b.band.track.process || a.begin - b.begin);
    const search = currentSearch();
    const choose = (/** @type {number} */ row) => {
        showView("timeline");
        moveToMark(marks[row].band, marks[row].row);
    };
    return {
        size: marks.length,
        order: [...marks.keys()].filter((row) => !search || search.test(`${marks[row].name} ${marks[row].payload}`)),
        columns: "62px 1fr",
        heads: twoHeads("At", "The instructions that had run by then", "Marker"),
        cells(row) {
            const { begin, name, payload } = marks[row];
            return [
                Object.assign(element("span", "number", brief(begin)), { title: count(begin) }),
                textCell(name, payload),
            ];
        },
        isSelected: (row) => state.item === `mark.${marks[row].band.index}.${marks[row].row}`,
        choose,
        open: choose,
    };
}
