// The strip above the chart: the heap's size over the run, with its peak.

import { showCosts } from "./controls.js";
import { isDiff, lowerBound, report } from "./data.js";
import { brief, byId, bytes, count, element } from "./format.js";
import { state, watch } from "./state.js";

/** The size of the drawing in its own units. It is stretched to fit the strip. */
const [HEAP_WIDTH, HEAP_HEIGHT] = [10000, 1000];

/** How far into the run a clock is, from 0 to 1. @param {Heap} heap @param {number} clock */
function shareOfRun({ clock: clocks }, clock) {
    return (clock - clocks[0]) / Math.max(1, clocks[clocks.length - 1] - clocks[0]);
}

/** The outline of an area in steps. @param {Heap} heap @param {number[]} sizes */
function heapOutline(heap, sizes) {
    const steps = sizes.map((size, index) => {
        const x = HEAP_WIDTH * shareOfRun(heap, heap.clock[index]);
        return `H${x.toFixed(1)}V${(HEAP_HEIGHT * (1 - size / heap.peak)).toFixed(1)}`;
    });
    return `M0 ${HEAP_HEIGHT}${steps.join("")}V${HEAP_HEIGHT}Z`;
}

/** @param {Heap} heap @param {number} share */
function describeHeapAt(heap, share) {
    const clock = heap.clock[0] + share * (heap.clock[heap.clock.length - 1] - heap.clock[0]);
    const index = Math.max(0, lowerBound(heap.clock, Math.floor(clock) + 1) - 1);
    const [last, highest] = [bytes(heap.last[index]), bytes(heap.highest[index])];
    return `${last}${last === highest ? "" : `, and briefly ${highest},`} after ${brief(clock)} instructions`;
}

/** A button that makes the page show one of the heap's events, if it has that.
 * @param {string} name @param {string} text @param {string} title */
function heapEventButton(name, text, title) {
    const event = report.events.findIndex((entry) => entry.name === name);
    if (event < 0) return element("span", "", text);
    const button = Object.assign(element("button", "", text), { title });
    button.onclick = () => showCosts({ event });
    watch(["event"], () => (button.ariaPressed = String(state.event === event)));
    return button;
}

export function startHeap() {
    const { heap } = report;
    if (!heap) return;
    byId("heap").hidden = false;
    const whose = `${isDiff ? " of the new profile" : ""}${heap.process ? ` in process ${heap.process}` : ""}`;
    const [peak, end] = [`peak ${bytes(heap.peak)}`, `${bytes(heap.last[heap.last.length - 1])} at the end`];
    const reading = element("output", "");
    byId("heap-caption").append(
        `The heap's size over the run${whose}`,
        heapEventButton("PeakBytes", peak, `Show who held the ${count(heap.peak)} bytes of the peak`),
        // Another process may have ended with more, and LeakBytes are then that one's.
        heap.process ? element("span", "", end) : heapEventButton("LeakBytes", end, "Show who allocated them"),
        reading,
    );
    byId("heap-areas").setAttribute("viewBox", `0 0 ${HEAP_WIDTH} ${HEAP_HEIGHT}`);
    byId("heap-highest").setAttribute("d", heapOutline(heap, heap.highest));
    byId("heap-last").setAttribute("d", heapOutline(heap, heap.last));
    byId("heap-peak").style.left = `${100 * shareOfRun(heap, heap.peakClock)}%`;

    const plot = byId("heap-plot");
    plot.onpointermove = ({ clientX }) => {
        const { left, width } = plot.getBoundingClientRect();
        reading.textContent = describeHeapAt(heap, (clientX - left) / width);
    };
    plot.onpointerleave = () => (reading.textContent = "");
}
