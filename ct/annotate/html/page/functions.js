// The table of functions. Only the rows in view exist as elements.

import { isDiff, nameCell, placeOf, report, searchMatches } from "./data.js";
import { brief, byId, changeCell, count, element, shareCell } from "./format.js";
import { briefCost, currentScope, currentTotal, oldColumn, state, update, watch } from "./state.js";

const LINE = 24;
const list = byId("function-list");

/** The visible rows of the scope's table, in order. @type {number[]} */
let order = [];

/** @typedef {{title: string, help: string, value(row: number): number | string, cell(row: number): Node}} Column */

/** @returns {Record<string, Column>} */
function tableColumns() {
    const { id, calls, self, total } = currentScope().functions;
    /** @param {Costs} costs @param {string} title @param {string} help @returns {Column} */
    const share = (costs, title, help) => ({
        title,
        help,
        value: (row) => costs[state.event][row],
        cell: (row) => shareCell(costs[state.event][row], currentTotal()),
    });
    /** @param {Costs} costs @param {string} title @param {string} help @returns {Column} */
    const change = (costs, title, help) => {
        const of = (/** @type {number} */ row) => costs[state.event][row] - costs[oldColumn()][row];
        const largest = id.reduce((most, _, row) => Math.max(most, Math.abs(of(row))), 0);
        return { title, help, value: (row) => Math.abs(of(row)), cell: (row) => changeCell(of(row), largest, briefCost) };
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

/** @type {Record<string, Column>} */
let columns = {};

function drawRows() {
    const ids = currentScope().functions.id;
    const first = Math.floor(list.scrollTop / LINE);
    const rows = order.slice(first, first + Math.ceil(list.clientHeight / LINE) + 1).map((row, i) => {
        const line = element("div", "row", ...Object.values(columns).map(({ cell }) => cell(row)));
        Object.assign(line, { role: "option", ariaSelected: String(ids[row] === state.id) });
        line.style.top = `${(first + i) * LINE}px`;
        return line;
    });
    byId("function-rows").replaceChildren(...(order.length ? rows : [element("p", "empty", "No function matches.")]));
}

function sortRows() {
    columns = tableColumns();
    const { id, total } = currentScope().functions;
    const matches = searchMatches(state.search);
    const sign = state.sort.startsWith("-") ? -1 : 1;
    const sorted = Object.keys(columns).find((key) => key === state.sort.replace("-", "")) ?? "total";
    const values = id.map((_, row) => columns[sorted].value(row));
    const costs = total[state.event];
    order = [...id.keys()].filter((row) => matches?.[id[row]] ?? true);
    order.sort((a, b) => (values[a] < values[b] ? -sign : values[a] > values[b] ? sign : costs[b] - costs[a]));

    const heads = Object.entries(columns).map(([key, { title, help }], place) => {
        const head = byId("function-head").children[place] ?? element("button", key === "name" ? "" : "number");
        const descending = key === sorted ? sign > 0 : key !== "name";
        return Object.assign(head, {
            textContent: title + (key === sorted ? (sign < 0 ? " ↓" : " ↑") : ""),
            title: help,
            onclick: () => update({ sort: (descending ? "-" : "") + key }),
        });
    });
    if (!byId("function-head").children.length) byId("function-head").append(...heads);
    byId("function-count").textContent = (matches ? `${count(order.length)} of ` : "") + count(id.length);
    byId("function-rows").style.height = `${order.length * LINE}px`;
    list.scrollTop = 0;
    drawRows();
}

function selectedPlace() {
    const ids = currentScope().functions.id;
    return order.findIndex((row) => ids[row] === state.id);
}

function revealSelectedRow() {
    const top = selectedPlace() * LINE;
    if (top >= 0) list.scrollTop = Math.max(top + LINE - list.clientHeight, Math.min(list.scrollTop, top));
    drawRows();
}

/** The function in this place of the table, or 0. @param {number} place */
export function listedFunction(place) {
    return currentScope().functions.id[order[place]] ?? 0;
}

/** The listed function after or before the selected one, going round. @param {number} step */
export function nextListedFunction(step) {
    return listedFunction((Math.max(selectedPlace(), step < 0 ? 0 : -1) + step + order.length) % order.length);
}

/** @param {(id: number) => void} find Shows a function in the chart. */
export function startFunctions(find) {
    const select = (/** @type {number} */ id) => id && update({ id, path: "" });
    // Rows are replaced when the selection changes, so the list itself takes the clicks.
    list.onclick = (event) => {
        const id = listedFunction(
            Math.floor((event.clientY - byId("function-rows").getBoundingClientRect().top) / LINE),
        );
        if (id && event.detail > 1) find(id);
        else select(id);
    };
    list.onkeydown = (event) => {
        const page = Math.floor(list.clientHeight / LINE);
        const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[
            event.key
        ];
        if (step) select(listedFunction(Math.max(0, Math.min(order.length - 1, selectedPlace() + step))));
        else if (event.key === "Enter" && state.id) find(state.id);
        else return;
        event.preventDefault();
    };
    list.onscroll = drawRows;
    new ResizeObserver(drawRows).observe(list);
    watch(["event", "scope", "search", "sort"], sortRows);
    watch(["id"], revealSelectedRow);
}
