// Ties the page together: the controls, the keys, the theme and the notes.

import { currentTree } from "./boxes.js";
import { isDiff, report, searchMatches } from "./data.js";
import { renderDetails } from "./details.js";
import { findInFlame, flameChart, scrollToSelection } from "./flame.js";
import { byId, count, element, percent } from "./format.js";
import { listedFunction, nextListedFunction, startFunctions } from "./functions.js";
import { startHeap } from "./heap.js";
import { renderSource } from "./source.js";
import { currentTotal, eventUnit, followLink, saveLink, state, update, watch } from "./state.js";
import { findInTimeline, timelineChart } from "./timeline.js";
import { chartKey, redraw, scrollChart, startViewport, viewport, zoomTo } from "./viewport.js";

const VIEWS = ["flame", "callers", ...(report.timeline ? ["timeline"] : [])];
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const eventChoice = /** @type {HTMLSelectElement} */ (byId("event"));
const scopeChoice = /** @type {HTMLSelectElement} */ (byId("scope"));

/** @param {string} id */
function openDialog(id) {
    /** @type {HTMLDialogElement} */ (byId(id)).showModal();
}

/** @param {string | undefined} view */
function showView(view) {
    if (!view || view === state.view) return;
    update({ view, path: "", left: 0, right: 1 });
    scrollChart(0);
}

/** @param {number} id */
function findFunction(id) {
    if (id) (state.view === "timeline" ? findInTimeline : findInFlame)(id);
}

/** @param {boolean} dark */
function setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    redraw();
}

function toggleTheme() {
    setTheme(document.documentElement.dataset.theme !== "dark");
}

function chartCaption() {
    if (state.view === "timeline") {
        const shortest = report.timeline?.threshold;
        const which = shortest ? `Calls of ${count(shortest)} instructions or more` : "All calls";
        return `${which}, in the order that they ran.`;
    }
    const width = isDiff ? "Colour is the change since the old profile" : `Width is ${eventUnit()}`;
    if (state.view === "flame") return `Each box is a function, under its caller. ${width}.`;
    return `The top row is where the cost is spent; under each function are its callers. ${width}.`;
}

function renderControls() {
    const inTimeline = state.view === "timeline";
    viewport.chart = inTimeline ? timelineChart : flameChart;
    document.body.dataset.legend = inTimeline ? "timeline" : isDiff ? "diff" : "flame";
    for (const view of VIEWS) byId(`view-${view}`).ariaPressed = String(view === state.view);
    eventChoice.selectedIndex = state.event;
    scopeChoice.selectedIndex = state.scope;
    searchBox.value = state.search;
    byId("caption").textContent = `${chartCaption()} Click to select, double-click to zoom.`;
    const matches = searchMatches(state.search);
    const cost = matches && currentTree()?.matchedCost(matches);
    byId("matched").textContent = typeof cost === "number" ? `${percent(cost, currentTotal())} match` : "";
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
        findFunction(nextListedFunction(event.shiftKey ? -1 : 1));
    } else if (/^[1-3]$/.test(key)) showView(VIEWS[Number(key) - 1]);
    else if (key === "t") toggleTheme();
    else if (key === "?") openDialog("help");
    else if (key === "Enter" && target instanceof HTMLButtonElement) return;
    else if ((key.length > 1 && target instanceof Element && target.closest("#panels")) || !chartKey(event)) return;
    event.preventDefault();
}

async function copyLink() {
    saveLink();
    const button = byId("link");
    button.textContent =
        (await navigator.clipboard?.writeText(location.href).then(
            () => "Copied",
            () => "",
        )) || "See the address bar";
    setTimeout(() => (button.textContent = "Copy link"), 1500);
}

function startControls() {
    document.title = `${report.title} – ctrace`;
    byId("title").textContent = byId("title").title = isDiff ? `${report.baseline} → ${report.title}` : report.title;
    for (const view of VIEWS) Object.assign(byId(`view-${view}`), { disabled: false, onclick: () => showView(view) });
    if (!report.timeline) byId("view-timeline").title = "Record with --timeline=yes to get a timeline";
    for (const { name, description } of report.events)
        eventChoice.add(new Option(description ? `${name}: ${description}` : name));
    for (const { name } of report.scopes) scopeChoice.add(new Option(name));
    eventChoice.hidden = report.events.length < 2;
    scopeChoice.hidden = report.scopes.length < 2;
    // The timeline's clock depends on neither choice, so only a flame graph loses its zoom.
    const unzoomed = () => (state.view === "timeline" ? {} : { left: 0, right: 1 });
    eventChoice.onchange = () => update({ event: eventChoice.selectedIndex, ...unzoomed() });
    scopeChoice.onchange = () => update({ scope: scopeChoice.selectedIndex, ...unzoomed() });
    searchBox.oninput = () => update({ search: searchBox.value });
    byId("reset").onclick = () => zoomTo(0, 1);
    byId("theme").onclick = toggleTheme;
    byId("link").onclick = copyLink;
    byId("show-help").onclick = () => openDialog("help");
    document.onkeydown = pageKey;

    const splitter = byId("splitter");
    splitter.onpointerdown = (event) => splitter.setPointerCapture(event.pointerId);
    splitter.onpointermove = ({ pointerId, clientY }) => {
        if (splitter.hasPointerCapture(pointerId))
            byId("panels").style.height = `${Math.max(15, Math.min(80, 97 - (100 * clientY) / innerHeight))}vh`;
    };
}

function startNotes() {
    const { notes } = report;
    byId("note").textContent = notes[0] ?? "Every cost is exact, and nothing was folded or left out.";
    byId("note-list").append(...notes.map((note) => element("li", "", note)));
    Object.assign(byId("show-notes"), {
        hidden: !notes.length,
        textContent: notes.length > 1 ? `All ${notes.length} notes` : "Read the note",
        onclick: () => openDialog("notes"),
    });
    document.body.classList.toggle("treeless", !report.scopes[0].tree);
    byId("legend-label").hidden = !report.functions.some(({ kind }) => kind === "label");
    byId("legend-inlined").hidden = !report.functions.some(({ inlined }) => inlined);
}

/** The place to start reading: the program's own function that is the deepest on the costliest path, or else
 * the first of the table. */
function firstSelection() {
    let chosen = null;
    for (let box = currentTree()?.topDown(); box && box.now >= currentTotal() / 4; box = box.children[0])
        if (box.id > 0 && report.functions[box.id].kind === "program") chosen = box;
    const id = listedFunction(0);
    if (state.view !== "flame") return { id };
    if (!chosen || isDiff) return { id, path: currentTree()?.hottestPath(id).join(".") ?? "" };
    return { id: chosen.id, path: chosen.ancestry.map(({ id }) => id).join(".") };
}

function openLink() {
    followLink();
    if (!state.id) {
        update(firstSelection());
        byId("function-list").scrollTop = 0;
    }
    scrollToSelection(byId("chart").clientHeight);
}

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
darkScheme.onchange = () => setTheme(darkScheme.matches);
setTheme(darkScheme.matches);
startControls();
startNotes();
startHeap();
startViewport();
startFunctions(findFunction);
watch(["view", "event", "scope", "search"], renderControls);
watch(["view", "event", "scope", "id", "path"], renderDetails);
watch(["view", "event", "scope", "id", "path", "lines"], renderSource);
watch(["view", "event", "scope", "search", "id", "path", "left", "right"], redraw);
watch(["left", "right"], () => (byId("reset").hidden = state.left === 0 && state.right === 1));
document.body.classList.remove("loading");
addEventListener("hashchange", openLink);
openLink();
