// The left panel, which shows one of several listings. Only the rows in view exist as elements.

import { brief, byId, count, element } from "./format.js";
import { COSTS, SELECTION, state, update, watch } from "./state.js";

const LINE = 24;
const list = byId("list");

/** Those that have any rows, by the names that the state has for them. @type {Map<string, Listing>} */
let listings = new Map();

function currentListing() {
    return /** @type {Listing} */ (listings.get(state.list) ?? listings.get("functions"));
}

function drawRows() {
    const { order, cells, isSelected } = currentListing();
    const first = Math.floor(list.scrollTop / LINE);
    const rows = order.slice(first, first + Math.ceil(list.clientHeight / LINE) + 1).map((row, i) => {
        const line = element("div", "row", ...cells(row));
        Object.assign(line, { role: "option", ariaSelected: String(isSelected(row)) });
        line.style.top = `${(first + i) * LINE}px`;
        return line;
    });
    byId("list-rows").replaceChildren(...(order.length ? rows : [element("p", "empty", "Nothing here matches.")]));
}

function selectedPlace() {
    const { order, isSelected } = currentListing();
    return order.findIndex(isSelected);
}

function revealSelectedRow() {
    const top = selectedPlace() * LINE;
    if (top >= 0) list.scrollTop = Math.max(top + LINE - list.clientHeight, Math.min(list.scrollTop, top));
    drawRows();
}

function drawListing() {
    const shown = currentListing();
    for (const tab of byId("list-tabs").querySelectorAll("button")) {
        const listing = listings.get(tab.name);
        Object.assign(tab, { hidden: !listing, ariaPressed: String(listing === shown) });
        if (!listing) continue;
        const { order, size } = listing;
        const text =
            listings.size > 1
                ? brief(order.length)
                : `${order.length < size ? `${count(order.length)} of ` : ""}${count(size)}`;
        tab.lastElementChild?.replaceChildren(text);
    }
    // A heading that is clicked from the keyboard keeps the focus.
    const focused = [...byId("list-head").children].indexOf(/** @type {Element} */ (document.activeElement));
    const heads = shown.heads();
    byId("list-head").replaceChildren(...heads);
    heads[focused]?.focus();
    byId("list-panel").style.setProperty("--columns", shown.columns);
    byId("list-rows").style.height = `${shown.order.length * LINE}px`;
    list.scrollTop = 0;
    drawRows();
}

/** Whether the search leaves anything in any listing. */
export function listsAnything() {
    return [...listings.values()].some(({ order }) => order.length);
}

/** Opens the row after or before the selected one, going round, in the first listing that has any.
 * @param {number} step */
export function openNextRow(step) {
    if (!currentListing().order.length)
        update({ list: [...listings].find(([, { order }]) => order.length)?.[0] ?? state.list });
    const { order, open } = currentListing();
    if (order.length) open(order[(Math.max(selectedPlace(), step < 0 ? 0 : -1) + step + order.length) % order.length]);
}

/** @param {KeyboardEvent} event */
function listKey(event) {
    const { order, choose, open } = currentListing();
    const [page, place] = [Math.floor(list.clientHeight / LINE), selectedPlace()];
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[
        event.key
    ];
    if (step && order.length) choose(order[Math.max(0, Math.min(order.length - 1, place + step))]);
    else if (event.key === "Enter" && place >= 0) open(order[place]);
    else return;
    event.preventDefault();
}

/** @param {Record<string, () => Listing>} makers */
export function startList(makers) {
    // The first click may scroll the rows or replace them, so the list takes the clicks, and the second has no aim.
    let clicked = -1;
    list.onclick = ({ clientY, detail }) => {
        const { order, choose, open } = currentListing();
        if (detail < 2)
            clicked = order[Math.floor((clientY - byId("list-rows").getBoundingClientRect().top) / LINE)] ?? -1;
        if (clicked >= 0) (detail < 2 ? choose : open)(clicked);
    };
    list.onkeydown = listKey;
    list.onscroll = drawRows;
    for (const tab of byId("list-tabs").querySelectorAll("button")) tab.onclick = () => update({ list: tab.name });
    watch([...COSTS, "search", "sort"], () => {
        listings = new Map(Object.entries(makers).map(([name, make]) => [name, make()]));
        for (const [name, { size }] of listings) if (!size && name !== "functions") listings.delete(name);
    });
    watch([...COSTS, "search", "sort", "list"], drawListing);
    watch([...SELECTION, "list"], revealSelectedRow);
    new ResizeObserver(drawRows).observe(list);
}
