// Unpacks the data, which is compressed JSON in base 64. A suite's page has a block of it for the table and one for
// each benchmark, and shows the one that its address names.

import { hash } from "./format.js";

/** @param {string} text */
function unpack(text) {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** Empty if there is no such block. @param {string} id */
function blockText(id) {
    return document.getElementById(id)?.textContent ?? "";
}

/** The fields of the address's fragment. */
export function linkFields() {
    return new URLSearchParams(location.hash.slice(1));
}

/** @type {Suite | null} */
export const suite = blockText("suite-data") ? await unpack(blockText("suite-data")) : null;

/** The benchmark that the address names, if the page has its profile. */
export function linkedBenchmark() {
    const wanted = linkFields().get("benchmark");
    return suite?.benchmarks.find(({ name, block }) => block && name === wanted);
}

export const benchmark = linkedBenchmark();
const packed = blockText(benchmark?.block ?? "data");
export const isOverview = !packed;

/** A suite's table has no profile, and starts none of the modules that show one. @type {Report} */
export const report = isOverview ? { functions: [] } : await unpack(packed);
export const { isDiff } = report;

/** Tells this data from any other. A compressed stream ends with a checksum of what it holds. */
export const fingerprint = hash(packed.length + packed.slice(-16));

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

/** A function of an object that works its result out only once for each.
 * @template {object} Key @template Value @param {(key: Key) => Value} make @returns {(key: Key) => Value} */
export function cached(make) {
    const made = new WeakMap();
    return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key);
}
