// What the search box matches, and how much of the cost that is.

import { report } from "./data.js";
import { currentScope, functionRow, state } from "./state.js";

/** A test for texts that contain the query, in any case. @param {string} query @param {RegExp} wildcard */
function containing(query, wildcard) {
    const pieces = query.toLowerCase().split(wildcard);
    return (/** @type {string} */ text) => {
        const lower = text.toLowerCase();
        let at = 0;
        return pieces.every((piece) => (at = lower.indexOf(piece, at)) >= 0 && (at += piece.length) >= 0);
    };
}

/** @param {string} query */
function compileSearch(query) {
    // A type would match every function that takes it, so only a query with a sign of types looks at whole names.
    const isDetailed = /[<>(),*&]/.test(query);
    const matching = (/** @type {RegExp} */ wildcard) => {
        const test = containing(query, wildcard);
        const functions = report.functions.map(({ short, name }) => test(short) || (isDetailed && test(name)));
        return { test, functions };
    };
    // A box cuts its label with "…". A star is a wildcard too, unless some function has it just there.
    const literal = matching(/…/);
    return query.includes("*") && !literal.functions.includes(true) ? matching(/[…*]/) : literal;
}

/** @type {{query: string, compiled: ReturnType<typeof compileSearch> | null}} */
let lastSearch = { query: "", compiled: null };

/** A test for any text, and its result for each function; null if there is no search. */
export function currentSearch() {
    const query = state.search.trim();
    if (query !== lastSearch.query) lastSearch = { query, compiled: query ? compileSearch(query) : null };
    return lastSearch.compiled;
}

/** By function, whether a matching one calls it, directly or not. @param {boolean[]} matches */
function calledByMatches(matches) {
    const { caller, callee } = currentScope().pairs;
    /** @type {number[][]} */
    const callees = [];
    caller.forEach((id, row) => (callees[id] ??= []).push(callee[row]));
    const isBelow = matches.map(() => false);
    const pending = [...matches.keys()].filter((id) => matches[id]);
    for (let id; (id = pending.pop()) !== undefined;)
        for (const next of callees[id] ?? []) {
            if (!isBelow[next]) pending.push(next);
            isBelow[next] = true;
        }
    return isBelow;
}

/** The cost of the calls that enter the matching functions from outside them, by the table of pairs. That is all of
 * their cost unless a caller runs both inside and outside them. @param {boolean[]} matches @param {number} column */
function costByPairs(matches, column) {
    const { functions, pairs } = currentScope();
    const isBelow = calledByMatches(matches);
    const found = { cost: 0, isExact: true };
    functions.id.forEach((id, row) => (found.cost += matches[id] && !isBelow[id] ? functions.total[column][row] : 0));
    pairs.callee.forEach((id, row) => {
        const [caller, cost] = [pairs.caller[row], pairs.total[column][row]];
        if (!matches[id] || !isBelow[id] || matches[caller] || !cost) return;
        if (isBelow[caller]) found.isExact = false;
        else found.cost += cost;
    });
    return found;
}

/** The same by the tree, which lacks small paths and the inlined code of cold ones.
 * @param {boolean[]} matches @param {number[]} ids @param {number} column
 * @param {import("./boxes.js").CallTree} tree */
function costByTree(matches, ids, column, tree) {
    const costs = column === state.event ? tree.now : tree.before;
    // By function, and at 0 for all together: the cost so far, and the end of the last subtree that it counts.
    const [sums, ends] = [new Float64Array(matches.length), new Int32Array(matches.length)];
    const add = (/** @type {number} */ id, /** @type {number} */ row) => {
        if (row < ends[id]) return;
        sums[id] += costs[row];
        ends[id] = row + tree.size[row];
    };
    tree.table.id.forEach((id, row) => {
        if (!row || !matches[id]) return;
        add(id, row);
        add(0, row);
    });
    const totals = currentScope().functions.total[column];
    return { cost: sums[0], isExact: ids.every((id) => sums[id] >= totals[functionRow(id)] * (1 - 1e-9)) };
}

/** The cost of the stacks that have a matching function, each counted once. Unless it is exact, it is a lower bound.
 * Null if no function matches.
 * @param {boolean[]} matches @param {number} column @param {import("./boxes.js").CallTree | null} tree */
export function matchedCost(matches, column, tree) {
    const { functions, totals } = currentScope();
    const ids = functions.id.filter((id) => matches[id]);
    if (!ids.length) return null;
    const largest = ids.reduce((most, id) => Math.max(most, functions.total[column][functionRow(id)]), 0);
    if (ids.length === 1) return { cost: largest, isExact: true };
    const byTree = tree ? costByTree(matches, ids, column, tree) : { cost: 0, isExact: false };
    const byPairs = byTree.isExact ? byTree : costByPairs(matches, column);
    const cost = Math.min(totals[column], Math.max(largest, byTree.cost, byPairs.cost));
    return { cost, isExact: byPairs.isExact || cost === totals[column] };
}
