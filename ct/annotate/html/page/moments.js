// Says in words what a call on the timeline, a slow call or a marker is, for tooltips and the panel alike.

import { cached } from "./data.js";
import { count, element, facts, percent } from "./format.js";
import { currentScope, selectedItem } from "./state.js";
import { duration } from "./tracks.js";

/** A scope's slowest calls of all traced functions, costliest first. */
export const slowCalls = cached((/** @type {Scope} */ { traced }) =>
    traced.flatMap(({ id, slowest }) => slowest.map((call) => ({ id, ...call }))).sort((a, b) => b.cost - a.cost),
);

/** @returns {(SlowCall & {id: number}) | null} */
export function selectedSlowCall() {
    return slowCalls(currentScope())[selectedItem("slow")[0]] ?? null;
}

/** The user's own text, which may be long, cut to `longest` letters. @param {string | undefined} text */
export function quoted(text, longest = Infinity) {
    return text ? [element("div", "code quoted", text.length > longest ? `${text.slice(0, longest)}…` : text)] : [];
}

/** @param {number} begin @param {number} length */
export function intervalFacts(begin, length) {
    return facts([
        ["Began at", count(begin)],
        ["Lasted", count(length), percent(length, duration)],
    ]);
}

/** @param {Span} span @param {number} [longest] */
export function describeSpan({ begin, length, values, beganEarlier, stillOpen }, longest) {
    const cuts = [beganEarlier && "began before this part of the run", stillOpen && "was still open at the part's end"];
    const how = cuts.filter(Boolean).join(", and ");
    const remark = how ? [element("div", "faint", `The call is cut: it ${how}.`)] : [];
    return [...quoted(values, longest), intervalFacts(begin, length), ...remark];
}

/** @param {SlowCall} call */
export function describeSlowCall({ cost, begin, thread, values }) {
    const rows = [
        ["Instructions", count(cost)],
        ["Began at", count(begin)],
        ["Thread", thread ? String(thread) : "one of the last"],
    ];
    return [...quoted(values), facts(rows)];
}

/** @param {Mark} mark @param {number} [longest] */
export function describeMark({ name, payload, begin }, longest = Infinity) {
    return [
        element("b", "quoted", `Marker ${name.slice(0, longest)}`),
        facts([["At", count(begin)]]),
        ...quoted(payload, longest),
    ];
}
