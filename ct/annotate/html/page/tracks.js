// The timeline's tracks as they are laid out, and what is selected on them. A *band* is a track on the screen: a title,
// a strip, and one *lane* of calls for each depth.

import { cached, lowerBound, report } from "./data.js";
import { ROW } from "./paint.js";
import { currentFigures, select, selectedItem, state, update } from "./state.js";
import { areaOf, bringIntoRange, reveal, viewport } from "./viewport.js";

export const RULER = 24;
export const TITLE = 24;
export const STRIP = 16;
export const HEAD = TITLE + STRIP + 2;
/** Of several tracks, each starts with only its outer lanes, so that they can be seen together. */
const DEEPEST_OUTLINE = 8;

const { begin: firstTick = 0, end: lastTick = 0 } = report.timeline ?? {};
export const duration = Math.max(1, lastTick - firstTick);

/** @param {Track} track @param {number} index @returns {Band} */
function makeBand(track, index) {
    for (const { begin } of [track.spans, track.turns])
        for (let row = 1; row < begin.length; row++) begin[row] += begin[row - 1];
    /** @type {Lane[]} */
    const lanes = [];
    const { depth, begin, length } = track.spans;
    let outline = 1;
    depth.forEach((level, row) => {
        if (length[row] >= duration / 50) outline = Math.max(outline, Math.min(level + 1, DEEPEST_OUTLINE));
        while (lanes.length <= level) lanes.push({ ends: [], rows: [] });
        lanes[level].ends.push(begin[row] + length[row]);
        lanes[level].rows.push(row);
    });
    return { track, index, lanes, outline, markClocks: track.marks.map(({ begin }) => begin) };
}

const bandsOf = cached((/** @type {Figures} */ { timeline }) => timeline?.tracks.map(makeBand) ?? []);

/** @param {Band | undefined} band @returns {band is Band} */
function isShown(band) {
    return Boolean(band && (!state.thread || band.track.threads.includes(state.thread)));
}

export function shownBands() {
    return bandsOf(currentFigures()).filter(isShown);
}

function toggledTracks() {
    return state.toggled ? state.toggled.split(".").map(Number) : [];
}

/** An open band shows all its lanes. The only track of a timeline starts that way. @param {Band} band */
export function isOpen({ index }) {
    return toggledTracks().includes(index) !== (bandsOf(currentFigures()).length === 1);
}

/** @param {Band} band */
export function toggleBand({ index }) {
    const toggled = toggledTracks();
    update({
        toggled: (toggled.includes(index) ? toggled.filter((other) => other !== index) : [...toggled, index]).join("."),
    });
}

/** @param {Band} band */
export function shownLanes(band) {
    return Math.min(band.lanes.length, isOpen(band) ? Infinity : band.outline);
}

/** @param {Band} band */
export function bandHeight(band) {
    return HEAD + shownLanes(band) * ROW + 6;
}

/** How far a band is below the ruler, before scrolling. @param {Band} band */
export function bandTop(band) {
    return shownBands().reduce((sum, other) => sum + (other.index < band.index ? bandHeight(other) : 0), 0);
}

/** @param {number} begin @param {number} length @returns {[number, number]} */
export function clockRange(begin, length) {
    return [(begin - firstTick) / duration, (begin + length - firstTick) / duration];
}

/** Null if it is out of view. @param {number} begin @param {number} length @param {number} y @param {number} height */
export function clockArea(begin, length, y, height) {
    const area = areaOf(...clockRange(begin, length), y, height);
    return area.width < 0 || area.x > viewport.width ? null : { ...area, width: Math.max(area.width, 1) };
}

/** @param {number} x */
export function clockAt(x) {
    return firstTick + duration * (viewport.left + ((viewport.right - viewport.left) * x) / viewport.width);
}

/** @param {Band} band @param {number} row @returns {Span} */
export function spanAt(band, row) {
    const { spans, remarks } = band.track;
    const [id, begin, length, depth] = [spans.id[row], spans.begin[row], spans.length[row], spans.depth[row]];
    return { band, row, id, begin, length, depth, ...remarks[row] };
}

export function selectedSpan() {
    const [index, row] = selectedItem("span");
    const band = bandsOf(currentFigures())[index];
    return isShown(band) && row in band.track.spans.id ? spanAt(band, row) : null;
}

export function selectedMark() {
    const [index, row] = selectedItem("mark");
    const band = bandsOf(currentFigures())[index];
    return isShown(band) && row in band.track.marks ? { band, row, ...band.track.marks[row] } : null;
}

/** @param {Span} span */
export function selectSpan({ band, row, id }) {
    select(id, "", `span.${band.index}.${row}`);
}

/** @param {Band} band @param {number} row */
export function selectMark(band, row) {
    select(0, "", `mark.${band.index}.${row}`);
}

/** Brings a call into view. @param {Span} span */
export function revealSpan({ band, begin, length, depth }) {
    if (depth >= shownLanes(band)) toggleBand(band);
    bringIntoRange(...clockRange(begin, length));
    const y = bandTop(band) + HEAD + depth * ROW;
    reveal(y - HEAD, y + RULER + 2 * ROW);
}

/** Selects a marker, and brings it into view. @param {Band} band @param {number} row */
export function moveToMark(band, row) {
    selectMark(band, row);
    bringIntoRange(...clockRange(band.markClocks[row], 0));
    reveal(bandTop(band), bandTop(band) + RULER + HEAD + ROW);
}

/** Null if the timeline has none of the function's calls. @param {number} id */
export function longestSpan(id) {
    /** @type {Span | null} */
    let longest = null;
    for (const band of shownBands()) {
        const { id: ids, length } = band.track.spans;
        for (let row = ids.indexOf(id); row >= 0; row = ids.indexOf(id, row + 1))
            if (!longest || length[row] > longest.length) longest = spanAt(band, row);
    }
    return longest;
}

/** Null if the timeline did not keep it. @param {number} id @param {SlowCall} call */
export function spanOfCall(id, { begin, process }) {
    for (const band of shownBands().filter(({ track }) => track.process === process)) {
        const { spans } = band.track;
        for (let row = lowerBound(spans.begin, begin); spans.begin[row] === begin; row++)
            if (spans.id[row] === id) return spanAt(band, row);
    }
    return null;
}
