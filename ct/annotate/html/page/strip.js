// Draws the strip above a track's calls: when the track ran, its system calls, and its markers.

import { lowerBound } from "./data.js";
import { count, element } from "./format.js";
import { describeMark, intervalFacts } from "./moments.js";
import { STRIP, clockArea, clockAt, clockRange, selectMark, selectedMark } from "./tracks.js";
import { viewport, zoomTo } from "./viewport.js";

/** Markers that are closer than this many pixels share a flag. */
const FLAG_SPACING = 24;
const MOST_DESCRIBED = 4;
/** A tooltip has this many letters of a text, and the panel has it all. */
export const TOOLTIP_LETTERS = 200;

/** @typedef {import("./paint.js").Painter} StripPainter */

/** @param {Area} area @param {() => Node[]} describe @param {number} begin @param {number} length */
export function addClockTarget(area, describe, begin, length, select = () => {}) {
    viewport.targets.push({ ...area, describe, select, zoom: () => length && zoomTo(...clockRange(begin, length)) });
}

/** Makes a test for whether an area adds a pixel to those that passed before it. */
function newGround() {
    let covered = -1;
    /** @param {Area | null} area @returns {area is Area} */
    function adds(area) {
        if (!area || area.x + area.width < covered + 1) return false;
        covered = area.x + area.width;
        return true;
    }
    return adds;
}

/** @param {StripPainter} painter @param {Intervals} turns @param {number} y */
function drawTurns(painter, turns, y) {
    const [adds, colour] = [newGround(), painter.colour("running")];
    turns.begin.forEach((begin, i) => {
        const length = turns.length[i];
        const area = clockArea(begin, length, y, STRIP);
        if (!adds(area)) return;
        painter.fill({ ...area, y: y + 5, height: STRIP - 9 }, colour);
        const describe = () => [element("b", "", `Running in thread ${turns.id[i]}`), intervalFacts(begin, length)];
        addClockTarget(area, describe, begin, length);
    });
}

/** @param {StripPainter} painter @param {Track["syscalls"]} syscalls @param {number} y */
function drawSyscalls(painter, syscalls, y) {
    const [adds, colour] = [newGround(), painter.colour("blocked")];
    for (const { begin, length, name } of syscalls) {
        const area = clockArea(begin, length, y, STRIP);
        if (!adds(area)) continue;
        painter.fill(area, colour);
        painter.label(area, `in ${name}`);
        const describe = () => [element("b", "", `System call ${name}`), intervalFacts(begin, length)];
        addClockTarget({ ...area, width: Math.max(area.width, 3) }, describe, begin, length);
    }
}

/** @param {Mark[]} marks */
function describeFlag(marks) {
    if (marks.length === 1) return describeMark(marks[0], TOOLTIP_LETTERS);
    const lines = marks
        .slice(0, MOST_DESCRIBED)
        .map(({ name, payload }) => element("div", "name", `${name} ${payload}`));
    const advice = element("div", "faint", "Click for each in turn, or see the list of markers below.");
    return [element("b", "", `${count(marks.length)} markers`), element("div", "one-line", ...lines), advice];
}

/** One flag for the markers from `first` up to `end`.
 * @param {StripPainter} painter @param {Band} band @param {number} first @param {number} end @param {Area} room */
function drawFlag(painter, band, first, end, room) {
    const marks = band.track.marks.slice(first, end);
    const selected = selectedMark();
    const row = selected?.band === band && selected.row >= first && selected.row < end ? selected.row : -1;
    const { search } = painter;
    const match = marks.find(({ name, payload }) => !search || search.test(`${name} ${payload}`));
    const name = (row < 0 ? (match ?? marks[0]) : band.track.marks[row]).name;
    const text = marks.length > 1 ? `${name} +${count(marks.length - 1)}` : name;
    const flag = { ...room, width: Math.max(4, Math.min(room.width, 10 + text.length * painter.letter)) };
    flag.x = Math.min(flag.x, viewport.width - flag.width);
    const colour = row < 0 ? painter.colour("accent") : painter.ink;
    painter.context.globalAlpha = match ? 1 : 0.25;
    painter.fill(flag, colour);
    for (
        let i = first;
        i < end;
        i = Math.max(i + 1, lowerBound(band.markClocks, band.markClocks[i] + clockAt(2) - clockAt(0)))
    ) {
        const tick = clockArea(band.markClocks[i], 0, room.y - 3, STRIP + 6);
        if (tick) painter.fill({ ...tick, width: 2 }, colour);
    }
    painter.label(flag, text, "", painter.colour("page"));
    painter.context.globalAlpha = 1;
    const [begin, next] = [marks[0].begin, row < 0 || row + 1 === end ? first : row + 1];
    addClockTarget(
        flag,
        () => describeFlag(marks),
        begin,
        band.markClocks[end - 1] - begin,
        () => selectMark(band, next),
    );
}

/** @param {StripPainter} painter @param {Band} band @param {number} y */
function drawMarks(painter, band, y) {
    const clocks = band.markClocks;
    for (let first = lowerBound(clocks, Math.floor(clockAt(0))), end; first < clocks.length; first = end) {
        const area = clockArea(clocks[first], 0, y, STRIP);
        end = area ? Math.max(first + 1, lowerBound(clocks, clockAt(area.x + FLAG_SPACING))) : first + 1;
        if (clocks[first] > clockAt(viewport.width + 1)) break;
        const next = end < clocks.length ? clockArea(clocks[end], 0, y, 0) : null;
        if (area) drawFlag(painter, band, first, end, { ...area, width: (next?.x ?? viewport.width) - area.x });
    }
}

/** @param {StripPainter} painter @param {Band} band @param {number} y */
export function drawStrip(painter, band, y) {
    drawTurns(painter, band.track.turns, y);
    drawSyscalls(painter, band.track.syscalls, y);
    drawMarks(painter, band, y);
}
