// Starts the parts of the page, and follows links to it.

import { currentTree, selectedBox } from "./boxes.js";
import { startControls } from "./controls.js";
import { benchmark, isDiff, isOverview, linkedBenchmark, report, suite } from "./data.js";
import { startDetails } from "./details.js";
import { findFunction } from "./find.js";
import { scrollToSelection } from "./flame.js";
import { byId, element, openDialog } from "./format.js";
import { functionListing } from "./functions.js";
import { startHeap } from "./heap.js";
import { startHistory } from "./history.js";
import { readLink } from "./link.js";
import { startList } from "./list.js";
import { markListing, slowCallListing } from "./listings.js";
import { startNotices, tell } from "./notice.js";
import { renderSource } from "./source.js";
import { COSTS, SELECTION, currentScope, currentTotal, select, state, update, watch } from "./state.js";
import { startSuite } from "./suite.js";
import { startTheme } from "./theme.js";
import { redraw, startViewport } from "./viewport.js";

function startNotes() {
    const { notes } = report;
    byId("note").textContent = notes[0] ?? "Every cost is exact, and nothing was folded or left out.";
    byId("note-list").append(...notes.map((note) => element("li", "", note)));
    Object.assign(byId("show-notes"), {
        hidden: !notes.length,
        textContent: notes.length > 1 ? `All ${notes.length} notes` : "Read the note",
        onclick: () => openDialog("notes"),
    });
}

/** Selects the place to start reading: the program's own function that is the deepest on the costliest path, or else
 * the first of the table. */
function selectFirst() {
    let chosen = null;
    for (let box = currentTree()?.topDown(); box && box.now >= currentTotal() / 4; box = box.children[0])
        if (box.id > 0 && report.functions[box.id].kind === "program") chosen = box;
    const id = currentScope().functions.id[functionListing().order[0]] ?? 0;
    if (state.view !== "flame") select(id);
    else if (chosen && !isDiff) select(chosen.id, chosen.path);
    else select(id, currentTree()?.hottestPath(id).join("."));
    byId("list").scrollTop = 0;
}

function followLink() {
    if (linkedBenchmark() !== benchmark) return;
    const { wanted, lacking, isOwn, hasSelection } = readLink();
    tell("");
    update(wanted, true);
    if (!hasSelection) selectFirst();
    if (!isOwn && hasSelection && state.id && !selectedBox()) findFunction(state.id);
    else if (!isOwn) scrollToSelection();
    if (lacking.length) tell(`The link was made for another page. This one does not have ${lacking.join(", or ")}.`);
}

function startProfile() {
    startList({ functions: functionListing, calls: slowCallListing, marks: markListing });
    startControls();
    startNotes();
    startHeap();
    startViewport();
    startDetails();
    watch(["view", ...COSTS, ...SELECTION, "lines"], renderSource);
    startHistory(followLink);
}

const { title } = isOverview && suite ? suite : report;
document.title = `${title} – ctrace`;
byId("title").textContent = byId("title").title = title;
document.body.classList.remove("loading");
startNotices();
startTheme(isOverview ? () => {} : redraw);
// The modules are written for one profile, so the page starts again for another.
addEventListener("popstate", () => linkedBenchmark() === benchmark || location.reload());
if (isOverview && suite) startSuite(suite);
else startProfile();
