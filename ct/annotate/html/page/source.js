// The selected function's source, with the cost of each line: for the selected path where the profile knows that,
// and otherwise for all of the function's calls.

import { selectedBox } from "./boxes.js";
import { isDiff, lowerBound, report } from "./data.js";
import { baseName, byId, element, percent, shareCell } from "./format.js";
import { currentScope, currentTotal, state, update } from "./state.js";

/** Lines shown on either side of one that has a cost. html_source.c embeds as many. */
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
        costs.push({ file: table.file[row], line: table.line[row], owners: table.owners?.[row] ?? 1, self, total });
    }
    return costs;
}

/** @param {number} file @param {ReturnType<typeof lineCosts>} costs @param {number} whole @param {number} hottest */
function fileListing(file, costs, whole, hottest) {
    const { path, runs, warning } = report.files[file];
    const texts = new Map(runs.flatMap(([first, lines]) => lines.map((text, i) => [first + i, text])));
    const byLine = new Map(costs.map((cost) => [cost.line, cost]));
    const entry = report.functions[state.id];
    const shown = new Set(byLine.keys());
    for (const line of [...shown, ...(entry.file === file ? [entry.line] : [])])
        for (let near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++)
            if (texts.has(near)) shown.add(near);

    const title = Object.assign(element("h3", "", baseName(path), warning ? " ⚠" : ""), {
        title: `${path} ${warning}`,
    });
    const listing = element("section", "listing", title);
    [...shown]
        .sort((a, b) => a - b)
        .forEach((line, i, lines) => {
            if (i && line > lines[i - 1] + 1 && texts.size) listing.append(element("div", "gap"));
            const { self = 0, total = 0 } = byLine.get(line) ?? {};
            const cells = [self, total].map((cost) => (cost ? shareCell(cost, whole) : element("span", "")));
            const row = element("div", "row", ...cells, element("span", "number faint", String(line)));
            row.append(highlight(texts.get(line) ?? ""));
            row.style.setProperty("--heat", String(total / hottest || 0));
            if (total && total === hottest) row.classList.add("hottest");
            listing.append(row);
        });
    return listing;
}

export function renderSource() {
    const panel = byId("source");
    const box = state.view === "flame" ? selectedBox() : null;
    const onPath = box ? lineCosts(currentScope().lines, box.row) : [];
    const known = onPath.reduce((sum, { total }) => sum + total, 0);
    const usePath = box && known > 0 && (state.lines ? state.lines === "path" : known >= ENOUGH_KNOWN * box.now);
    for (const lines of ["path", "all"])
        Object.assign(byId(`lines-${lines}`), {
            ariaPressed: String((lines === "path") === Boolean(usePath)),
            disabled: lines === "path" && !known,
            onclick: () => update({ lines }),
        });

    const costs = usePath ? onPath : lineCosts(report.lines, state.id);
    const whole = usePath ? currentTotal() : report.scopes[0].totals[state.event];
    const remarks = [];
    if (state.id && !costs.length) remarks.push("No source lines are known for it. They need debug information (-g).");
    if (usePath && known < box.now)
        remarks.push(`Another ${percent(box.now - known, whole)} on this path has a line only under All calls.`);
    if (costs.length && !usePath && state.scope) remarks.push("These are the costs of all threads.");
    if (costs.some(({ owners }) => owners > 1))
        remarks.push("Other functions share some of these lines and their costs.");
    if (costs.length && isDiff) remarks.push("These are the costs of the new profile.");

    const hottest = costs.reduce((most, { total }) => Math.max(most, total), 0);
    const files = new Set([...costs].sort((a, b) => b.total - a.total).map(({ file }) => file));
    const listings = [...files].map((file) =>
        fileListing(
            file,
            costs.filter((cost) => cost.file === file),
            whole,
            hottest,
        ),
    );
    for (const { path, warning } of [...files].slice(0, 2).map((file) => report.files[file]))
        if (warning) remarks.push(`${baseName(path)} ${warning}`);
    panel.replaceChildren(...listings);
    byId("source-remarks").replaceChildren(...remarks.map((remark) => element("p", "empty", remark)));
    const row = panel.querySelector(".hottest");
    panel.scrollTo(0, row instanceof HTMLElement ? row.offsetTop - panel.clientHeight / 2 : 0);
}
