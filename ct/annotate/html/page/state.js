// All that the user has chosen. It is mirrored in the address's fragment, so the address is a link to the view.

import { isDiff, report } from "./data.js";
import { brief, bytes, count } from "./format.js";

const defaults = {
    view: "flame",
    event: 0,
    scope: 0,
    search: "",
    sort: isDiff ? "-change" : "-self",
    /** The selected function; 0 for none. */
    id: 0,
    /** The selected box: in a flame graph the functions that lead to it, in the timeline its track, depth and place. */
    path: "",
    /** Whose line costs the source shows: "path", "all", or "" for the path's where they are known. */
    lines: "",
    /** The visible range, in fractions of the chart's width. */
    left: 0,
    right: 1,
};

export const state = { ...defaults };

/** @type {{keys: string[], render: () => void}[]} */
const watchers = [];
let saveTimer = 0;

/** Calls `render` whenever one of the keys changes. @param {(keyof state)[]} keys @param {() => void} render */
export function watch(keys, render) {
    watchers.push({ keys, render });
}

/** @param {Record<string, unknown>} values @param {Record<string, unknown>} from */
function differences(values, from) {
    return Object.keys(values).filter((key) => values[key] !== from[key]);
}

export function saveLink() {
    const entries = Object.entries(state).filter(([key]) => differences(state, defaults).includes(key));
    history.replaceState(null, "", "#" + new URLSearchParams(entries.map(([key, value]) => [key, String(value)])));
}

/** @param {Partial<typeof state>} changes */
export function update(changes) {
    const changed = differences(changes, state);
    Object.assign(state, changes);
    for (const { keys, render } of watchers) if (keys.some((key) => changed.includes(key))) render();
    // Browsers limit how often the address may change.
    clearTimeout(saveTimer);
    saveTimer = setTimeout(saveLink, 150);
}

/** Takes the state from the address, where it fits this report, and renders everything. */
export function followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    const index = (/** @type {string} */ key, /** @type {unknown[]} */ list) =>
        list[Number(link.get(key))] ? Number(link.get(key)) : 0;
    const [left, right] = [Number(link.get("left") ?? 0), Number(link.get("right") ?? 1)];
    const view = link.get("view");
    Object.assign(state, defaults, 0 <= left && left < right && right <= 1 ? { left, right } : {}, {
        view: view === "callers" || (view === "timeline" && report.timeline) ? view : defaults.view,
        event: index("event", report.events),
        scope: index("scope", report.scopes),
        id: index("id", report.functions),
        search: link.get("search") ?? "",
        sort: link.get("sort") ?? defaults.sort,
        path: link.get("path") ?? "",
        lines: link.get("lines") ?? "",
    });
    for (const { render } of watchers) render();
}

export function currentScope() {
    return report.scopes[state.scope];
}

/** The column of the chosen event in the old profile; without one, in the only profile. */
export function oldColumn() {
    return state.event + (isDiff ? report.events.length : 0);
}

export function currentTotal() {
    return currentScope().totals[state.event];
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
