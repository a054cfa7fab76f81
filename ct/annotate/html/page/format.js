// Numbers as text, and elements from text. The page never parses a profile's text as HTML.

const grouped = new Intl.NumberFormat("en-US");

/** @param {number} value */
export function count(value) {
    return grouped.format(Math.round(value));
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

/** @param {number} part @param {number} whole */
export function shareCell(part, whole) {
    const cell = barCell(percent(part, whole), part / whole, part ? "" : "faint");
    cell.title = count(part);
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
