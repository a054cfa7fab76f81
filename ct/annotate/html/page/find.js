// Shows in the chart something that was chosen elsewhere, or says why it has no place there.

import { currentRoot, currentTree, selectedBox } from "./boxes.js";
import { isDiff, report } from "./data.js";
import { focusSelectedBox } from "./flame.js";
import { count } from "./format.js";
import { selectedSlowCall } from "./moments.js";
import { shortName } from "./names.js";
import { tell } from "./notice.js";
import { currentScope, eventUnit, functionRow, isGone, oldColumn, select, state, update } from "./state.js";
import { clockRange, longestSpan, revealSpan, selectSpan, spanOfCall } from "./tracks.js";
import { zoomTo } from "./viewport.js";

/** @param {string} view */
export function showView(view) {
    const item = selectedSlowCall() ? state.item : "";
    if (view !== state.view) update({ view, path: "", item, left: 0, right: 1, top: 0 });
}

/** The caller through which most of a function's cost, or in a diff its change, comes; 0 if it has none but `seen`.
 * @param {number} id @param {Set<number>} seen */
function mainCaller(id, seen) {
    const { caller, callee, total } = currentScope().pairs;
    const [now, before] = [total[state.event], total[oldColumn()]];
    const rows = [...callee.keys()].filter((row) => callee[row] === id && !seen.has(caller[row]));
    const change = (/** @type {number} */ row) => Math.abs(now[row] - before[row]);
    return caller[rows.sort((a, b) => change(b) - change(a) || now[b] - now[a])[0]] ?? 0;
}

/** The function itself if it is drawn, or else the nearest caller that is, or 0. The search goes on past a function
 * only if `passes` says so. @param {number} id @param {(id: number) => unknown} isDrawn */
function nearestDrawn(id, isDrawn, passes = (/** @type {number} */ id) => report.functions[id].inlined) {
    const seen = new Set();
    while (id && !isDrawn(id)) id = passes(id) ? mainCaller(id, seen.add(id)) : 0;
    return id;
}

/** Zooms to a call, with as much again on either side. @param {Span} span */
function focusSpan(span) {
    revealSpan(span);
    zoomTo(...clockRange(span.begin - span.length, 3 * span.length));
}

/** @param {number} id @returns {string} Why it is not the function that is shown, if it is not. */
function findInTimeline(id) {
    if (isGone(id)) return "is gone, and the timeline is the new profile's.";
    const host = nearestDrawn(id, longestSpan);
    const span = host ? longestSpan(host) : null;
    if (!span) {
        const { threshold } = report.timeline ?? {};
        const kept = threshold ? `, which has only those of ${count(threshold)} instructions or more` : "";
        return `has no call on the timeline${kept}.`;
    }
    selectSpan(span);
    focusSpan(span);
    return host === id
        ? ""
        : `is inlined, so it has no calls. This is the longest call of ${shortName(host)}, which holds it.`;
}

/** @param {number} id */
function findInFlame(id) {
    const pathTo = (/** @type {number} */ id) => {
        if (state.view === "flame") return currentTree()?.hottestPath(id).join(".") ?? "";
        return currentRoot()?.children.some((box) => box.id === id) ? String(id) : "";
    };
    const { self, total } = currentScope().functions;
    const costs = state.view === "flame" ? total : self;
    const row = functionRow(id);
    if (!costs[state.event][row] && !costs[oldColumn()][row] && !pathTo(id)) {
        const outcome = costs === self ? " of its own, so it is not in the top row" : ", so it has no box";
        return `has no ${eventUnit()}${outcome}.`;
    }

    const host = nearestDrawn(id, pathTo, state.view === "flame" ? () => true : undefined);
    select(id, host ? pathTo(host) : "");
    focusSelectedBox();
    if (host === id) return "";
    const { inlined } = report.functions[id];
    const cause = isDiff ? "the graphs of a diff have only real frames" : "its paths were too cold to be counted apart";
    const reason = inlined ? `it is inlined, and ${cause}` : "its paths were left out or folded";
    const shown = host ? ` The selected box is ${shortName(host)}, which ${inlined ? "holds" : "leads to"} it.` : "";
    return `has no box of its own: ${reason}.${shown}`;
}

/** Selects the function's widest box or its longest call, and brings that into view. @param {number} id */
export function findFunction(id) {
    select(id);
    const obstacle = currentTree() ? (state.view === "timeline" ? findInTimeline : findInFlame)(id) : "";
    tell(obstacle && `${shortName(id)} ${obstacle}`);
}

/** Shows the selected slow call on the timeline if it is there, and otherwise its path. */
export function findSlowCall() {
    const call = selectedSlowCall();
    const span = call && spanOfCall(call.id, call);
    if (!call) return;
    showView(span ? "timeline" : "flame");
    if (span) return focusSpan(span);
    update({ path: call.path.join(".") });
    if (selectedBox()) focusSelectedBox();
    else tell("The path of this call is not in the graph: it was left out or folded.");
}
