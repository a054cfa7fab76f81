// The state as the fragment of an address, and back. The link may be opened in a page of another build, so it has names
// and keys where the state has numbers. What has no name, such as the zoom, holds only in the page that made the link.

import { benchmark, fingerprint, linkFields, report } from "./data.js";
import { functionWithKey, keyOf, shortName } from "./names.js";
import { defaults } from "./state.js";

const PORTABLE = /** @type {const} */ (["view", "thread", "mine", "search", "list", "sort", "lines"]);
const LOCAL = /** @type {const} */ (["item", "toggled", "left", "right", "top"]);

/** @param {typeof defaults} from */
export function writeLink(from) {
    const fields = new URLSearchParams(benchmark && { benchmark: benchmark.name });
    if (from.id) fields.set("function", shortName(from.id).slice(-100));
    if (from.event) fields.set("event", report.events[from.event].name);
    for (const key of [...PORTABLE, ...LOCAL]) if (from[key] !== defaults[key]) fields.set(key, String(from[key]));
    if (from.id) fields.set("key", keyOf(from.id));
    if (from.path) fields.set("path", from.path.split(".").map(Number).map(keyOf).join("."));
    fields.set("page", fingerprint);
    return `#${fields}`;
}

/** @param {URLSearchParams} fields */
function readLocal(fields) {
    const [left, right] = [Number(fields.get("left") ?? 0), Number(fields.get("right") ?? 1)];
    return {
        ...(0 <= left && left < right && right <= 1 ? { left, right } : {}),
        top: Math.max(0, Number(fields.get("top")) || 0),
        item: fields.get("item") ?? "",
        toggled: fields.get("toggled") ?? "",
    };
}

/** The state that the address asks for, as far as it fits this page, and the names of what the page lacks. */
export function readLink() {
    const fields = linkFields();
    /** @type {string[]} */
    const lacking = [];
    /** @template T @param {string} key @param {(text: string) => T | undefined} find @param {T} fallback */
    const read = (key, find, fallback) => {
        const text = fields.get(key);
        const found = text === null ? fallback : find(text);
        if (found === undefined) lacking.push(`the ${key} “${text}”`);
        return found ?? fallback;
    };
    const oneOf = (/** @type {string[]} */ choices) => (/** @type {string} */ text) =>
        choices.find((choice) => choice === text);
    const events = report.events.map(({ name }) => name);
    const path = fields.get("path")?.split(".").map(functionWithKey) ?? [];
    const isOwn = fields.get("page") === fingerprint;

    const wanted = {
        ...defaults,
        ...(isOwn ? readLocal(fields) : {}),
        view: read("view", oneOf(["flame", "callers", ...(report.timeline ? ["timeline"] : [])]), defaults.view),
        event: events.indexOf(read("event", oneOf(events), events[0])),
        thread: read("thread", (text) => report.scopes.find(({ thread }) => String(thread) === text)?.thread, 0),
        id: read("function", () => functionWithKey(fields.get("key") ?? "") || undefined, 0),
        mine: Boolean(report.mine) && (fields.get("mine") ?? String(defaults.mine)) === "true",
        search: fields.get("search") ?? "",
        list: fields.get("list") ?? defaults.list,
        sort: fields.get("sort") ?? defaults.sort,
        lines: fields.get("lines") ?? "",
    };
    if (wanted.id && path.every(Boolean)) wanted.path = path.join(".");
    // An earlier release's links have only the function's number.
    if (fields.has("id")) lacking.push("the function that it was made for");
    return { wanted, lacking, isOwn, hasSelection: isOwn || fields.has("function") || fields.has("id") };
}
