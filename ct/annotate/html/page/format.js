// Numbers as text, and elements from text. The page never parses a profile's text as HTML.

const grouped = new Intl.NumberFormat("en-US");
const twoDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** A quotient below 100 keeps some decimals: 0.37 and 12.5. @param {number} value */
export function count(value) {
    const size = Math.abs(value);
    // A sum of quotients can be off in its last bits.
    if (size >= 100 || size < 1e-9) return grouped.format(Math.round(value) || 0);
    return (size < 1 ? twoDigits : threeDigits).format(value);
}

/** Three significant digits: 1.23M. @param {number} value */
export function brief(value) {
    let unit = 0;
    for (; Math.abs(value) >= 999.5 && unit < 6; unit++) value /= 1000;
    return unit ? value.toPrecision(3) + " kMGTPE"[unit] : count(value);
}

/** Three significant digits: 1.50 KiB. @param {number} value */
export function bytes(value) {
    let unit = 0;
    for (; value >= 999.5 && unit < 6; unit++) value /= 1024;
    return unit ? `${value.toPrecision(3)} ${" KMGTPE"[unit]}iB` : `${count(value)} B`;
}

/** Only nothing is 0%, and only everything is 100%. @param {number} part @param {number} whole */
export function percent(part, whole) {
    if (!part || !whole) return "0%";
    if (part === whole) return "100%";
    const share = (100 * part) / whole;
    if (share < 0.01) return "<0.01%";
    return share > 99.9 && share < 100 ? "99.9%" : share.toFixed(share < 1 ? 2 : 1) + "%";
}

/** @param {number} change @param {(value: number) => string} format */
export function signed(change, format = count) {
    return change ? (change > 0 ? "+" : "−") + format(Math.abs(change)) : "0";
}

/** @param {number} now @param {number} before */
export function growth(now, before) {
    if (now === before) return "unchanged";
    if (!before || !now) return now ? "new" : "gone";
    return signed(now - before, (change) => percent(change, before));
}

/** Eight letters and digits that stand for a text. @param {string} text */
export function hash(text) {
    let [low, high] = [0x811c9dc5, 0x9e3779b1];
    for (let i = 0; i < text.length; i++) {
        low = Math.imul(low ^ (low >>> 15) ^ text.charCodeAt(i), 0x2c1b3c6d);
        high = Math.imul(high ^ (high >>> 13) ^ low, 0x297a2d39);
    }
    return ((high >>> 23) * 2 ** 32 + (low >>> 0)).toString(36).padStart(8, "0");
}

/** @param {string} tag @param {string} classes @param {(Node | string)[]} children */
export function element(tag, classes, ...children) {
    const made = document.createElement(tag);
    if (classes) made.className = classes;
    made.append(...children);
    return made;
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function openDialog(id) {
    /** @type {HTMLDialogElement} */ (byId(id)).showModal();
}

/** A cell with a bar behind its text. @param {string} text @param {number} share @param {string} classes */
export function barCell(text, share, classes = "") {
    const cell = element("span", `number bar ${classes}`, text);
    // A bar of a pixel or two would look like a stray mark.
    cell.style.setProperty("--share", `${Math.abs(share) >= 0.04 ? Math.min(100, 100 * Math.abs(share)) : 0}%`);
    return cell;
}

/** @param {number} change @param {number} largest @param {(value: number) => string} format */
export function changeCell(change, largest, format) {
    const cell = barCell(signed(change, format), change / largest, change > 0 ? "worse" : change ? "better" : "faint");
    cell.title = signed(change);
    return cell;
}

/** @param {number} part @param {number} whole @param {(value: number) => string} format For its tooltip. */
export function shareCell(part, whole, format) {
    const cell = barCell(percent(part, whole), part / whole, part ? "" : "faint");
    cell.title = format(part);
    return cell;
}

/** Rows of a name and its values. @param {string[][]} rows */
export function facts(rows) {
    const cells = (/** @type {string[]} */ [name, ...values]) => [
        element("th", "", name),
        ...values.map((value) => element("td", "", value)),
    ];
    return element("table", "facts", ...rows.map((row) => element("tr", "", ...cells(row))));
}
