// How a function is named: to the reader, and in a link.
//
// A function's number means nothing in a page of another build, so a link has its *key*: a hash of just as much of its
// name and place as tells it from the page's other functions.

import { cached, fingerprint, report } from "./data.js";
import { element, hash } from "./format.js";

const PLACEHOLDERS = new Map([
    ["<hidden>", "what ran under none of the shown functions"],
    ["<folded>", "cold paths that the recorder folded"],
]);

/** @param {number} id */
export function shortName(id) {
    return report.functions[id].short;
}

/** @param {number} id */
export function placeOf(id) {
    const { name, kind, file, line, object } = report.functions[id];
    if (kind === "root") return PLACEHOLDERS.get(name) ?? "";
    const source = file ? report.files[file].name + (line ? `:${line}` : "") : "";
    return [source, object].filter(Boolean).join(" · ");
}

/** A function's name, between a swatch of its kind and remarks on it. @param {number} id */
export function nameCell(id, place = "") {
    const { name, short, kind, inlined, build } = report.functions[id];
    const swatch = element("i", `swatch ${kind}${inlined ? " inlined" : ""}`);
    const symbol = element(
        inlined ? "em" : "span",
        short.includes("::") || build ? "qualified" : "",
        element("bdi", "", short),
    );
    const remarks = [inlined ? "inlined" : "", kind === "label" ? "label" : "", place].filter(Boolean);
    const cell = element("span", "name", swatch, symbol, element("small", "", remarks.join(" · ")));
    cell.title = name;
    return cell;
}

/** The head of a tooltip or a panel. @param {number} id */
export function describeFunction(id) {
    return [nameCell(id), element("div", "faint", placeOf(id))];
}

/** Each says more than the one before, and the last holds only in this page. @param {number} id */
function possibleKeys(id) {
    const { name, build, file, object, inlined } = report.functions[id];
    const first = hash([name, build, file ? report.files[file].name : object].join("\n"));
    return [first, hash(first + inlined), hash(first + inlined + object), hash(`${fingerprint} ${id}`)];
}

/** By key, its function, or 0 if several have it. */
const keyOwners = cached((/** @type {FunctionEntry[]} */ functions) => {
    /** @type {Map<string, number>} */
    const owners = new Map();
    for (let id = 1; id < functions.length; id++)
        for (const key of possibleKeys(id)) owners.set(key, owners.has(key) ? 0 : id);
    return owners;
});

/** 0 if the page has no such function, or several. @param {string} key */
export function functionWithKey(key) {
    return keyOwners(report.functions).get(key) ?? 0;
}

/** @param {number} id */
export function keyOf(id) {
    return possibleKeys(id).find((key) => functionWithKey(key) === id) ?? "";
}
