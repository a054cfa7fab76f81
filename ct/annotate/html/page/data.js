// Unpacks the report, which is compressed JSON in base 64, and answers simple questions about it.

import { byId, element } from "./format.js";

/** @returns {Promise<Report>} */
function unpack() {
    const text = atob(byId("data").textContent ?? "");
    byId("data").remove();
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

export const report = await unpack();
export const isDiff = "baseline" in report;

/** The first index at which the sorted values reach `value`. @param {number[]} values @param {number} value */
export function lowerBound(values, value) {
    let low = 0;
    for (let high = values.length; low < high;) {
        const middle = (low + high) >> 1;
        if (values[middle] < value) low = middle + 1;
        else high = middle;
    }
    return low;
}

/** @param {number} id */
export function placeOf(id) {
    const { file, line, object } = report.functions[id];
    const source = file ? report.files[file].name + (line ? `:${line}` : "") : "";
    return [source, object].filter(Boolean).join(" · ");
}

/** A function's name, between a swatch of its kind and remarks on it. @param {number} id */
export function nameCell(id, place = "") {
    const { name, short, kind, inlined } = report.functions[id];
    const swatch = element("i", `swatch ${kind}${inlined ? " inlined" : ""}`);
    const symbol = element(inlined ? "em" : "span", short.includes("::") ? "qualified" : "", element("bdi", "", short));
    const remarks = [inlined ? "inlined" : "", kind === "label" ? "label" : "", place].filter(Boolean);
    const cell = element("span", "name", swatch, symbol, element("small", "", remarks.join(" · ")));
    cell.title = name;
    return cell;
}

/** The head of a tooltip. @param {number} id */
export function describeFunction(id) {
    return [nameCell(id), element("div", "faint", placeOf(id))];
}

/** @type {{query: string, matches: boolean[] | null}} */
let lastSearch = { query: "", matches: null };

/** Which functions' names contain the text, in any case; null for no text. @param {string} query */
export function searchMatches(query) {
    if (query !== lastSearch.query) {
        const wanted = query.toLowerCase();
        // A type would match every function that takes it, so only a query with a bracket looks at whole names.
        const form = /[<>(),]/.test(query) ? "name" : "short";
        const matches = query ? report.functions.map((entry) => entry[form].toLowerCase().includes(wanted)) : null;
        lastSearch = { query, matches };
    }
    return lastSearch.matches;
}
