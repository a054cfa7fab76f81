// The selected function's source, with the cost of each line: for the selected path where the profile knows that,
// and otherwise for all of the function's calls.

import { selectedPathBox } from "./boxes.js";
import { isDiff, lowerBound, report } from "./data.js";
import { byId, element, shareCell } from "./format.js";
import { placeOf } from "./names.js";
import { currentFigures, currentScope, currentTotal, exactCost, isGone, state, update } from "./state.js";

/** Lines shown on either side of one that has a cost. html/source.c embeds as many. */
const CONTEXT_LINES = 5;
/** A path's lines are shown unasked only if they account for this much of its cost. */
const ENOUGH_KNOWN = 0.9;

const TOKENS = new RegExp(
    String.raw`(\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?: .*|\/|$))|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')|` +
        String.raw`\b(auto|break|case|catch|class|const|continue|default|do|else|enum|fn|for|goto|if|impl|in|` +
        String.raw`inline|let|loop|match|mut|new|pub|return|static|struct|switch|template|throw|try|void|while)\b`,
    "g",
);

/** @param {string} text */
function highlight(text) {
    const code = element("span", "code");
    let done = 0;
    for (const match of text.matchAll(TOKENS)) {
        code.append(
            text.slice(done, match.index),
            element("span", match[1] ? "comment" : match[2] ? "string" : "keyword", match[0]),
        );
        done = match.index + match[0].length;
    }
    code.append(text.slice(done));
    return code;
}

/** @param {LineTable} table @param {number} owner */
function lineCosts(table, owner) {
    const costs = [];
    for (let row = lowerBound(table.owner, owner); table.owner[row] === owner; row++) {
        const [self, total] = [table.self[state.event][row], table.total[state.event][row]];
        costs.push({ file: table.file[row], line: table.line[row], self, total });
    }
    return costs;
}

/**
 * @param {{self?: number, total?: number}} cost @param {number} whole @param {number} hottest
 * @param {string} number @param {HTMLElement} text
 */
function lineRow({ self = 0, total = 0 }, whole, hottest, number, text) {
    const cells = [self, total].map((cost) => (cost ? shareCell(cost, whole, exactCost) : element("span", "")));
    const row = element("div", "row", ...cells, element("span", "number faint", number), text);
    row.style.setProperty("--heat", String(total / hottest || 0));
    if (total && total === hottest) row.classList.add("hottest");
    return row;
}

/** @param {number} file @param {ReturnType<typeof lineCosts>} costs @param {number} whole @param {number} hottest */
function fileListing(file, costs, whole, hottest) {
    const { path, name, runs, warning } = report.files[file];
    const texts = new Map(runs.flatMap(([first, lines]) => lines.map((text, i) => [first + i, text])));
    const byLine = new Map(costs.map((cost) => [cost.line, cost]));
    const entry = report.functions[state.id];
    const shown = new Set(byLine.keys());
    for (const line of [...shown, ...(entry.file === file ? [entry.line] : [])])
        for (let near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++)
            if (texts.has(near)) shown.add(near);

    const title = Object.assign(element("h3", "", name, warning ? " ⚠" : ""), {
        title: `${path} ${warning}`,
    });
    const listing = element("section", "listing", title);
    [...shown]
        .sort((a, b) => a - b)
        .forEach((line, i, lines) => {
            if (i && line > lines[i - 1] + 1 && texts.size) listing.append(element("div", "gap"));
            const text = highlight(texts.get(line) ?? "");
            listing.append(lineRow(byLine.get(line) ?? {}, whole, hottest, String(line), text));
        });
    return listing;
}

/** Why the selected function has no lines. */
function whyNoLines() {
    const { kind, file, inlined, object } = report.functions[state.id];
    const place = placeOf(state.id);
    if (isGone(state.id)) {
        const fate = inlined
            ? "its code did not run, or has another name"
            : "it did not run, was renamed, or was inlined";
        const was = place && ` It was in ${place}.`;
        return `It is gone from the new profile, whose lines this panel shows: ${fate}.${was}`;
    }
    if (kind === "label" || kind === "root") return "It is not a function, so it has no source.";
    if (object === "<generated>") return "Its code was made while the program ran, and has no lines.";
    if (file || inlined) return "None of its cost has a known line here.";
    return "No source lines are known for it. They need debug information (-g).";
}

export function renderSource() {
    const panel = byId("source");
    const box = selectedPathBox();
    const onPath = box ? lineCosts(currentScope().lines, box.row) : [];
    const known = onPath.reduce((sum, { line, total }) => sum + (line ? total : 0), 0);
    const usePath = box && known > 0 && (state.lines ? state.lines === "path" : known >= ENOUGH_KNOWN * box.now);
    for (const lines of ["path", "all"])
        Object.assign(byId(`lines-${lines}`), {
            ariaPressed: String((lines === "path") === Boolean(usePath)),
            disabled: lines === "path" && !known,
            onclick: () => update({ lines }),
        });

    const costs = usePath ? onPath : lineCosts(currentFigures().lines, state.id);
    const whole = usePath ? currentTotal() : report.scopes[0].totals[state.event];
    const remarks = [];
    if (state.id && !costs.length) remarks.push(whyNoLines());
    if (usePath && known < box.now) remarks.push("What has no known line on this path may have one under All calls.");
    if (costs.length && !usePath && state.thread) remarks.push("These are the costs of all threads.");
    if (costs.length && isDiff) remarks.push("These are the costs of the new profile.");

    const hottest = costs.reduce((most, { total }) => Math.max(most, total), 0);
    const placed = costs.filter(({ line }) => line);
    const files = new Set(placed.sort((a, b) => b.total - a.total).map(({ file }) => file));
    const listings = [...files].map((file) =>
        fileListing(
            file,
            costs.filter((cost) => cost.file === file),
            whole,
            hottest,
        ),
    );
    const rest = costs.find(({ line, total }) => !line && total);
    if (rest) listings[0]?.append(lineRow(rest, whole, hottest, "", element("span", "code faint", "no known line")));
    for (const { name, warning } of [...files].slice(0, 2).map((file) => report.files[file]))
        if (warning) remarks.push(`${name} ${warning}`);
    panel.replaceChildren(...listings);
    byId("source-remarks").replaceChildren(...remarks.map((remark) => element("p", "empty", remark)));
    const row = panel.querySelector(".hottest");
    panel.scrollTo(0, row instanceof HTMLElement ? row.offsetTop - panel.clientHeight / 2 : 0);
}
