// All that the user has chosen, and the figures that follow from it. link.js mirrors it in the page's address.

import { cached, isDiff, report } from "./data.js";
import { brief, bytes, count } from "./format.js";

export const defaults = {
    view: "flame",
    event: 0,
    /** Its number; 0 for all. */
    thread: 0,
    /** Whether only the user's code is shown. */
    mine: Boolean(report.isScript && report.mine),
    search: "",
    /** The left panel's: "functions", "calls" or "marks". */
    list: "functions",
    sort: isDiff ? "-change" : "-self",
    /** The selected function; 0 for none. */
    id: 0,
    /** The selected box of a flame graph, as the functions that lead to it, with a dot between two. */
    path: "",
    /** The selected call or marker: "span.TRACK.ROW", "mark.TRACK.ROW" or "slow.ROW". */
    item: "",
    /** The tracks that the user has opened or closed, with a dot between two. */
    toggled: "",
    /** Whose line costs the source shows: "path", "all", or "" for the path's where they are known. */
    lines: "",
    /** The visible range, in fractions of the chart's width, and how many pixels it is scrolled down. */
    left: 0,
    right: 1,
    top: 0,
};

export const state = { ...defaults };

/** The keys that choose which costs are shown. @type {(keyof state)[]} */
export const COSTS = ["event", "thread", "mine"];
/** @type {(keyof state)[]} */
export const SELECTION = ["id", "path", "item"];
export const EVERYTHING = /** @type {(keyof state)[]} */ (Object.keys(state));

/** @type {{keys: (keyof state)[], render: () => void}[]} */
const watchers = [];

/** Calls `render` whenever one of the keys changes. @param {(keyof state)[]} keys @param {() => void} render */
export function watch(keys, render) {
    watchers.push({ keys, render });
}

/** @param {Partial<typeof state>} changes */
export function update(changes, rendersAll = false) {
    const before = { ...state };
    Object.assign(state, changes);
    for (const { keys, render } of watchers) if (rendersAll || keys.some((key) => state[key] !== before[key])) render();
}

/** Replaces the whole selection. @param {number} id */
export function select(id, path = "", item = "") {
    update({ id, path, item, lines: "" });
}

/** The numbers of the selected item if it is of this kind, and otherwise none. @param {string} kind */
export function selectedItem(kind) {
    const [first, ...numbers] = state.item.split(".");
    return first === kind ? numbers.map(Number) : [];
}

/** @returns {Figures} */
export function currentFigures() {
    return (state.mine && report.mine) || report;
}

export function currentScope() {
    const { scopes } = currentFigures();
    return scopes.find(({ thread }) => thread === state.thread) ?? scopes[0];
}

const functionRows = cached((/** @type {Scope} */ { functions }) => new Map(functions.id.map((id, row) => [id, row])));

/** A function's row in the scope's table, or -1. @param {number} id */
export function functionRow(id) {
    return functionRows(currentScope()).get(id) ?? -1;
}

/** The column of the chosen event in the old profile; without one, in the only profile. */
export function oldColumn() {
    return state.event + (isDiff ? report.events.length : 0);
}

export function currentTotal() {
    return currentScope().totals[state.event];
}

/** Whether only the old profile of a diff has the function. @param {number} id */
export function isGone(id) {
    const { calls, total } = currentScope().functions;
    const row = functionRow(id);
    return isDiff && row >= 0 && !calls[row] && report.events.every((_, event) => !total[event][row]);
}

/** What the chosen event counts, as a word to put after a number. */
export function eventUnit() {
    const { name, description, isBytes } = report.events[state.event];
    return name === "Ir" ? "instructions" : (isBytes && description) || name;
}

/** A cost of the chosen event, to the last digit. @param {number} cost */
export function exactCost(cost) {
    return count(cost) + (report.events[state.event].isBytes ? " B" : "");
}

/** The same to three digits. @param {number} cost */
export function briefCost(cost) {
    return (report.events[state.event].isBytes ? bytes : brief)(cost);
}
