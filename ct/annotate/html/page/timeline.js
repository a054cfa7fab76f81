// Draws the timeline: a ruler of the instruction clock, and under it one track for each stack. A track has a title,
// a strip that shows when it ran, its system calls and its markers, and then one lane of calls per depth.

import { describeFunction, lowerBound, report } from "./data.js";
import { brief, count, element, facts, percent } from "./format.js";
import { Painter, ROW } from "./paint.js";
import { currentScope, state, update } from "./state.js";
import { areaOf, bringIntoRange, redraw, reveal, viewport, zoomTo } from "./viewport.js";

const RULER = 24;
const TITLE = 24;
const STRIP = 16;
const HEAD = TITLE + STRIP + 2;
/** Of several tracks, each starts with only its outer lanes, so that they can be seen together. */
const DEEPEST_OUTLINE = 8;

/** @typedef {{ends: number[], rows: number[]}} Lane Rows of a track's spans, which do not overlap. */
/** @typedef {{track: Track, index: number, lanes: Lane[], outline: number, open: boolean}} Band
 * Unless it is open, it shows only the first `outline` lanes. */

const { begin: firstTick = 0, end: lastTick = 0, tracks = [] } = report.timeline ?? {};
const duration = Math.max(1, lastTick - firstTick);

/** @type {Band[]} */
const bands = tracks.map((track, index) => {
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
    return { track, index, lanes, outline, open: tracks.length === 1 };
});

function shownBands() {
    return bands.filter(({ track }) => !state.scope || track.threads.includes(currentScope().thread));
}

/** @param {Band} band */
function shownLanes({ open, lanes, outline }) {
    return Math.min(lanes.length, open ? Infinity : outline);
}

/** @param {Band} band */
function bandHeight(band) {
    return HEAD + shownLanes(band) * ROW + 6;
}

/** @param {number} begin @param {number} length @returns {[number, number]} */
function clockRange(begin, length) {
    return [(begin - firstTick) / duration, (begin + length - firstTick) / duration];
}

/** Null if it is out of view. @param {number} begin @param {number} length @param {number} y @param {number} height */
function clockArea(begin, length, y, height) {
    const area = areaOf(...clockRange(begin, length), y, height);
    return area.width < 0 || area.x > viewport.width ? null : { ...area, width: Math.max(area.width, 1) };
}

/** @param {number} x */
function clockAt(x) {
    return firstTick + duration * (viewport.left + ((viewport.right - viewport.left) * x) / viewport.width);
}

/** @param {number} begin @param {number} length */
function stretchFacts(begin, length) {
    return facts([
        ["Began at", count(begin)],
        ["Lasted", count(length), percent(length, duration)],
    ]);
}

/** @param {Area} area @param {() => Node[]} describe @param {number} begin @param {number} length */
function addClockTarget(area, describe, begin, length, select = () => {}) {
    viewport.targets.push({ ...area, describe, select, zoom: () => length && zoomTo(...clockRange(begin, length)) });
}

/** @param {Band} band @param {number} depth @param {number} place */
function selectSpan({ track, index, lanes }, depth, place) {
    update({ id: track.spans.id[lanes[depth].rows[place]], path: `${index}.${depth}.${place}` });
}

/** @param {Painter} painter @param {Band} band @param {number} depth @param {number} y */
function drawLane(painter, band, depth, y) {
    const { ends, rows } = band.lanes[depth];
    const { spans } = band.track;
    for (let place = lowerBound(ends, clockAt(0)); place < rows.length;) {
        const [here, row] = [place, rows[place]];
        const [id, begin, length] = [spans.id[row], spans.begin[row], spans.length[row]];
        const area = clockArea(begin, length, y, ROW);
        if (!area) break;
        const selected = state.path === `${band.index}.${depth}.${place}`;
        painter.functionBox(area, id, area.width < 60 ? "" : brief(length), selected);
        const describe = () => [...describeFunction(id), stretchFacts(begin, length)];
        addClockTarget(area, describe, begin, length, () => selectSpan(band, depth, here));
        // One call stands for all those that end within its pixel.
        place = Math.max(place + 1, lowerBound(ends, clockAt(area.x + 1)));
    }
}

/** @param {Painter} painter @param {Track} track @param {number} y */
function drawStrip(painter, { turns, syscalls, marks }, y) {
    const [running, blocked, marker] = ["running", "blocked", "accent"].map((name) => painter.colour(name));
    let covered = -1;
    /** @param {Area | null} area @returns {area is Area} Whether it adds a pixel to what is drawn of its kind. */
    const adds = (area) => {
        if (!area || area.x + area.width < covered + 1) return false;
        covered = area.x + area.width;
        return true;
    };
    turns.begin.forEach((begin, i) => {
        const length = turns.length[i];
        const area = clockArea(begin, length, y, STRIP);
        if (!adds(area)) return;
        painter.fill({ ...area, y: y + 5, height: STRIP - 9 }, running);
        const describe = () => [element("b", "", `Running in thread ${turns.id[i]}`), stretchFacts(begin, length)];
        addClockTarget(area, describe, begin, length);
    });
    covered = -1;
    for (const { begin, length, name } of syscalls) {
        const area = clockArea(begin, length, y, STRIP);
        if (!adds(area)) continue;
        painter.fill(area, blocked);
        painter.label(area, `in ${name}`);
        const describe = () => [element("b", "", `System call ${name}`), stretchFacts(begin, length)];
        addClockTarget({ ...area, width: Math.max(area.width, 3) }, describe, begin, length);
    }
    covered = -1;
    marks.forEach(({ begin, name, payload }, i) => {
        const area = clockArea(begin, 0, y, STRIP);
        if (!adds(area)) return;
        const room = Math.min(clockArea(marks[i + 1]?.begin ?? lastTick, 0, y, 0)?.x ?? Infinity, viewport.width);
        const flag = { ...area, width: Math.max(3, Math.min(room - area.x, 10 + name.length * painter.letter)) };
        painter.fill(flag, marker);
        painter.fill({ ...area, y: y - 4, width: 2, height: STRIP + 7 }, marker);
        painter.label(flag, name, "", painter.colour("page"));
        const describe = () => [
            element("b", "", `Marker ${name}`),
            element("div", "", payload),
            facts([["At", count(begin)]]),
        ];
        addClockTarget(flag, describe, begin, 0);
    });
}

/** @param {Painter} painter @param {Band} band @param {number} y */
function drawBand(painter, band, y) {
    const title = { x: 0, y, width: viewport.width + 1, height: TITLE - 2 };
    painter.fill(title, painter.colour("panel"));
    const hidden = band.lanes.length - shownLanes(band);
    const remark = hidden ? `click for ${count(hidden)} deeper level${hidden > 1 ? "s" : ""}` : "";
    painter.label(title, `${hidden ? "▸" : "▾"} ${band.track.name}`, remark);
    viewport.targets.push({
        ...title,
        describe: () => [element("b", "", band.track.name), facts([["Calls", count(band.track.spans.id.length)]])],
        select() {
            band.open = !band.open;
            redraw();
        },
        zoom() {},
    });
    drawStrip(painter, band.track, y + TITLE);
    for (let depth = Math.max(0, Math.floor((-y - HEAD) / ROW)); depth < shownLanes(band); depth++) {
        if (y + HEAD + depth * ROW > viewport.height) break;
        drawLane(painter, band, depth, y + HEAD + depth * ROW);
    }
}

/** @param {Painter} painter */
function drawRuler(painter) {
    const whole = { x: 0, y: 0, width: viewport.width + 1, height: RULER + 1 };
    painter.fill(whole, painter.colour("page"));
    const wanted = Math.max(1, clockAt(130) - clockAt(0));
    const power = 10 ** Math.floor(Math.log10(wanted));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= wanted) ?? 10);
    for (let tick = Math.ceil(clockAt(0) / step) * step; tick < clockAt(viewport.width); tick += step) {
        const { x } = areaOf(...clockRange(tick, 0), 0, 0);
        painter.fill({ x, y: 4, width: 1, height: RULER - 3 }, painter.colour("line"));
        const text = tick
            ? tick / step < 100
                ? brief(tick)
                      .replace(/(\.\d*?)0+(?=\D)/, "$1")
                      .replace(/\.(?=\D)/, "")
                : count(tick)
            : "0 instructions";
        painter.label({ x, y: 0, width: 140, height: RULER }, text, "", painter.faint);
    }
    const describe = () => [element("span", "", "The clock counts the instructions that all threads have run.")];
    addClockTarget(whole, describe, firstTick, duration);
}

/** @param {Band} band @param {number} depth @param {number} place
 * @returns {[number, number]} Its beginning and length. */
function spanAt({ track, lanes }, depth, place) {
    const row = lanes[depth].rows[place];
    return [track.spans.begin[row], track.spans.length[row]];
}

/** Does nothing if there is no such call. @param {Band | undefined} band @param {number} depth @param {number} place */
function moveToSpan(band, depth, place) {
    if (band?.lanes[depth]?.rows[place] === undefined) return;
    band.open ||= depth >= band.outline;
    selectSpan(band, depth, place);
    bringIntoRange(...clockRange(...spanAt(band, depth, place)));
    const above = shownBands().filter(({ index }) => index < band.index);
    const y = above.reduce((sum, other) => sum + bandHeight(other), HEAD + depth * ROW);
    reveal(y - HEAD, y + RULER + 2 * ROW);
    redraw();
}

/** Selects the function's longest call, and zooms to it. @param {number} id */
export function findInTimeline(id) {
    let best = { length: -1, show: () => update({ id, path: "" }) };
    for (const band of shownBands())
        band.lanes.forEach(({ rows }, depth) =>
            rows.forEach((row, place) => {
                const { id: ids, begin, length } = band.track.spans;
                if (ids[row] !== id || length[row] <= best.length) return;
                const show = () => {
                    moveToSpan(band, depth, place);
                    zoomTo(...clockRange(begin[row] - length[row], 3 * length[row]));
                };
                best = { length: length[row], show };
            }),
        );
    best.show();
}

/** @type {Chart} */
export const timelineChart = {
    draw(context) {
        const painter = new Painter(context);
        let y = RULER - viewport.top;
        for (const band of shownBands()) {
            if (y + bandHeight(band) > 0 && y < viewport.height) drawBand(painter, band, y);
            y += bandHeight(band);
        }
        drawRuler(painter);
        return y + viewport.top;
    },

    key(name) {
        if (name !== "Enter" && !name.startsWith("Arrow")) return false;
        const [index, depth, place] = state.path.split(".").map(Number);
        const band = bands[index];
        const filled = shownBands().filter(({ lanes }) => lanes.length);
        if (band?.lanes[depth]?.rows[place] === undefined) {
            moveToSpan(filled[0], 0, 0);
            return true;
        }
        const [begin, length] = spanAt(band, depth, place);
        const level = depth + (name === "ArrowUp" ? -1 : 1);
        if (name === "Enter") zoomTo(...clockRange(begin, length));
        else if (name === "ArrowLeft") moveToSpan(band, depth, place - 1);
        else if (name === "ArrowRight") moveToSpan(band, depth, place + 1);
        else {
            // Past the outermost or the innermost call lies the next track.
            const near = band.lanes[level] ? lowerBound(band.lanes[level].ends, begin + 1) : Infinity;
            if (near < band.lanes[level]?.rows.length && spanAt(band, level, near)[0] < begin + length)
                moveToSpan(band, level, near);
            else moveToSpan(filled[filled.indexOf(band) + level - depth], 0, 0);
        }
        return true;
    },

    finest: () => Math.min(1, 10 / duration),
};
