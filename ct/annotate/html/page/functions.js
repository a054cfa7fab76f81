// The table of functions.

import { isDiff, report } from "./data.js";
import { findFunction } from "./find.js";
import { brief, changeCell, count, element, shareCell } from "./format.js";
import { nameCell, placeOf } from "./names.js";
import { currentSearch } from "./search.js";
import { briefCost, currentScope, currentTotal, exactCost, oldColumn, select, state, update } from "./state.js";

/** @typedef {{title: string, help: string, value(row: number): number | string, cell(row: number): Node}} Column */

/** @returns {Record<string, Column>} */
function tableColumns() {
    const { id, calls, self, total } = currentScope().functions;
    /** @param {Costs} costs @param {string} title @param {string} help @returns {Column} */
    const share = (costs, title, help) => ({
        title,
        help,
        value: (row) => costs[state.event][row],
        cell: (row) => shareCell(costs[state.event][row], currentTotal(), exactCost),
    });
    /** @param {Costs} costs @param {string} title @param {string} help @returns {Column} */
    const change = (costs, title, help) => {
        const of = (/** @type {number} */ row) => costs[state.event][row] - costs[oldColumn()][row];
        const largest = id.reduce((most, _, row) => Math.max(most, Math.abs(of(row))), 0);
        return {
            title,
            help,
            value: (row) => Math.abs(of(row)),
            cell: (row) => changeCell(of(row), largest, briefCost),
        };
    };
    /** @type {Column} */
    const name = {
        title: "Function",
        help: "Its name and where it is",
        value: (row) => report.functions[id[row]].short,
        cell: (row) => nameCell(id[row], placeOf(id[row])),
    };
    const inclusive = share(total, "Total", "Cost of the function and all that it calls");
    if (isDiff)
        return {
            change: change(self, "Δ Self", "Change in the cost of the function's own code"),
            totalChange: change(total, "Δ Total", "Change in the cost of the function and all that it calls"),
            total: inclusive,
            name,
        };
    /** @param {number} row */
    const callsCell = (row) => element("span", "number", calls[row] ? brief(calls[row]) : "");
    return {
        self: share(self, "Self", "Cost of the function's own code"),
        total: inclusive,
        calls: {
            title: "Calls",
            help: "How often it was called",
            value: (row) => calls[row],
            cell: (row) => Object.assign(callsCell(row), { title: count(calls[row]) }),
        },
        name,
    };
}

/** @returns {Listing} */
export function functionListing() {
    const columns = tableColumns();
    const { id, total } = currentScope().functions;
    const search = currentSearch();
    const sign = state.sort.startsWith("-") ? -1 : 1;
    const sorted = Object.keys(columns).find((key) => key === state.sort.replace("-", "")) ?? "total";
    const values = id.map((_, row) => columns[sorted].value(row));
    const costs = total[state.event];
    const order = [...id.keys()].filter((row) => search?.functions[id[row]] ?? true);
    order.sort((a, b) => (values[a] < values[b] ? -sign : values[a] > values[b] ? sign : costs[b] - costs[a]));

    /** @param {[string, Column]} entry */
    const head = ([key, { title, help }]) => {
        const descending = key === sorted ? sign > 0 : key !== "name";
        const arrow = key === sorted ? (sign < 0 ? " ↓" : " ↑") : "";
        return Object.assign(element("button", key === "name" ? "" : "number", title + arrow), {
            title: help,
            onclick: () => update({ sort: (descending ? "-" : "") + key }),
        });
    };
    return {
        size: id.length,
        order,
        columns: "58px 58px 52px 1fr",
        heads: () => Object.entries(columns).map(head),
        cells: (row) => Object.values(columns).map(({ cell }) => cell(row)),
        isSelected: (row) => id[row] === state.id,
        choose: (row) => select(id[row]),
        open: (row) => findFunction(id[row]),
    };
}
