// The header, the caption and the keys.

import { currentTree, selectedBox } from "./boxes.js";
import { isDiff, report, suite } from "./data.js";
import { showView } from "./find.js";
import { flameChart, scrollToSelection } from "./flame.js";
import { byId, count, openDialog, percent } from "./format.js";
import { amendEntry } from "./history.js";
import { listsAnything, openNextRow } from "./list.js";
import { selectedSlowCall } from "./moments.js";
import { currentSearch, matchedCost } from "./search.js";
import { COSTS, currentScope, eventUnit, functionRow, oldColumn, select, state, update, watch } from "./state.js";
import { timelineChart } from "./timeline.js";
import { selectedMark, selectedSpan } from "./tracks.js";
import { chartKey, viewport, zoomTo } from "./viewport.js";

const VIEWS = ["flame", "callers", ...(report.timeline ? ["timeline"] : [])];
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const eventChoice = /** @type {HTMLSelectElement} */ (byId("event"));
const threadChoice = /** @type {HTMLSelectElement} */ (byId("thread"));
const mineSwitch = /** @type {HTMLInputElement} */ (byId("mine"));

/** Shows other costs, and keeps of the selection only what can still be seen.
 * @param {Partial<typeof state>} changes Of the event, the thread or whose code is shown. */
export function showCosts(changes) {
    // Rows have other numbers in the user's code, and slow calls in another thread too.
    const item = "mine" in changes || ("thread" in changes && selectedSlowCall()) ? "" : state.item;
    // The timeline's clock depends on none of these, so only a flame graph loses its zoom.
    const range = state.view === "timeline" ? {} : { left: 0, right: 1 };
    update({ ...changes, ...range, item, top: "event" in changes ? state.top : 0 });
    const isItemHidden = item && !selectedSpan() && !selectedMark() && !selectedSlowCall();
    if (isItemHidden || (state.id && functionRow(state.id) < 0)) select(0);
    else if (state.path && !selectedBox())
        update({ path: state.view === "flame" ? (currentTree()?.hottestPath(state.id).join(".") ?? "") : "" });
    scrollToSelection();
}

function chartCaption() {
    if (state.view === "timeline") {
        const shortest = report.timeline?.threshold;
        const which = shortest ? `Calls of ${count(shortest)} instructions or more` : "All calls";
        return `${which}${isDiff ? " in the new profile" : ""}, in the order that they ran.`;
    }
    const width = isDiff ? "Colour is the change since the old profile" : `Width is ${eventUnit()}`;
    if (state.view === "flame") return `Each box is a function, under its caller. ${width}.`;
    return `The top row is where the cost is spent; under each function are its callers. ${width}.`;
}

function matchedText() {
    const search = currentSearch();
    if (!search) return "";
    const shares = (isDiff ? [oldColumn(), state.event] : [state.event]).map((column) => {
        const matched = matchedCost(search.functions, column, currentTree());
        return matched && (matched.isExact ? "" : "≥") + percent(matched.cost, currentScope().totals[column]);
    });
    if (!shares[0]) return listsAnything() ? "" : "no match";
    return isDiff ? shares.join(" → ") : `${shares[0]} match`;
}

function renderControls() {
    const inTimeline = state.view === "timeline";
    viewport.chart = inTimeline ? timelineChart : flameChart;
    document.body.dataset.legend = inTimeline ? "timeline" : isDiff ? "diff" : "flame";
    for (const view of VIEWS) byId(`view-${view}`).ariaPressed = String(view === state.view);
    eventChoice.selectedIndex = state.event;
    mineSwitch.checked = state.mine;
    const whole = report.scopes[0].totals[state.event];
    report.scopes.forEach(({ name, totals }, index) => {
        threadChoice.options[index].text = index ? `${name} · ${percent(totals[state.event], whole)}` : name;
    });
    threadChoice.value = String(currentScope().thread);
    byId("caption").textContent = byId("caption").title = `${chartCaption()} Click to select, double-click to zoom.`;
}

function renderSearch() {
    if (searchBox.value !== state.search) searchBox.value = state.search;
    byId("matched").textContent = matchedText();
}

/** @param {KeyboardEvent} event */
function pageKey(event) {
    const { key, target } = event;
    if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
    const modified = event.ctrlKey || event.metaKey;
    if (modified ? key === "f" : key === "/" && target !== searchBox) searchBox.select();
    else if (modified || target instanceof HTMLSelectElement) return;
    else if (key === "Escape") {
        if (state.search) update({ search: "" });
        else zoomTo(0, 1);
        byId("chart").focus();
    } else if (target === searchBox) {
        if (key !== "Enter") return;
        openNextRow(event.shiftKey ? -1 : 1);
    } else if (/^[1-3]$/.test(key)) showView(VIEWS[Number(key) - 1] ?? state.view);
    else if (key === "m" && report.mine) mineSwitch.click();
    else if (key === "t") byId("theme").click();
    else if (key === "?") openDialog("help");
    else if (key === "Enter" && target instanceof Element && target.closest("button, a")) return;
    else if ((key.length > 1 && target instanceof Element && target.closest("#panels")) || !chartKey(event)) return;
    event.preventDefault();
}

async function copyLink() {
    amendEntry();
    const button = byId("link");
    button.textContent =
        (await navigator.clipboard?.writeText(location.href).then(
            () => "Copied",
            () => "",
        )) || "See the address bar";
    setTimeout(() => (button.textContent = "Copy link"), 1500);
}

function startSplitter() {
    const splitter = byId("splitter");
    splitter.onpointerdown = (event) => splitter.setPointerCapture(event.pointerId);
    splitter.onpointermove = ({ pointerId, clientY }) => {
        if (splitter.hasPointerCapture(pointerId))
            byId("panels").style.height = `${Math.max(15, Math.min(80, 97 - (100 * clientY) / innerHeight))}vh`;
    };
}

export function startControls() {
    for (const view of VIEWS) Object.assign(byId(`view-${view}`), { disabled: false, onclick: () => showView(view) });
    if (!report.timeline) byId("view-timeline").title = "Record with --timeline=yes to get a timeline";
    for (const { name, description } of report.events)
        eventChoice.add(new Option(description ? `${name}: ${description}` : name, name));
    for (const { name, thread } of report.scopes) threadChoice.add(new Option(name, String(thread)));
    eventChoice.hidden = report.events.length < 2;
    threadChoice.hidden = report.scopes.length < 2;
    byId("mine-label").hidden = !report.mine;
    byId("to-suite").hidden = !suite;
    byId("legend-label").hidden = !report.functions.some(({ kind }) => kind === "label");
    byId("legend-inlined").hidden = !report.functions.some(({ inlined }) => inlined);
    document.body.classList.toggle("treeless", !report.scopes[0].tree);
    document.body.classList.toggle("crowded", !eventChoice.hidden || !threadChoice.hidden || Boolean(suite));

    eventChoice.onchange = () => showCosts({ event: eventChoice.selectedIndex });
    threadChoice.onchange = () => showCosts({ thread: Number(threadChoice.value) });
    mineSwitch.onchange = () => showCosts({ mine: mineSwitch.checked });
    searchBox.oninput = () => update({ search: searchBox.value });
    byId("reset").onclick = () => zoomTo(0, 1);
    byId("link").onclick = copyLink;
    byId("show-help").onclick = () => openDialog("help");
    document.onkeydown = pageKey;
    startSplitter();
    watch(["view", ...COSTS], renderControls);
    watch([...COSTS, "search"], renderSearch);
    watch(["left", "right"], () => (byId("reset").hidden = state.left === 0 && state.right === 1));
}
