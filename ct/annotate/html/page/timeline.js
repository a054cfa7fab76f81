// Draws the timeline, and moves the selection through it: a ruler of the instruction clock, and under it one band for
// each stack.

import { cached, lowerBound, report } from "./data.js";
import { brief, count, element, facts } from "./format.js";
import { describeSpan, intervalFacts, selectedSlowCall } from "./moments.js";
import { describeFunction } from "./names.js";
import { Painter, ROW } from "./paint.js";
import { TOOLTIP_LETTERS, addClockTarget, drawStrip } from "./strip.js";
import { HEAD, RULER, STRIP, TITLE, bandHeight, bandTop, clockArea, clockAt, clockRange, duration } from "./tracks.js";
import { moveToMark, revealSpan, selectSpan, selectedMark, selectedSpan, shownBands } from "./tracks.js";
import { shownLanes, spanAt, spanOfCall, toggleBand } from "./tracks.js";
import { areaOf, reveal, viewport, zoomTo } from "./viewport.js";

/** By process, its parts in order. */
const partsByProcess = cached((/** @type {Timeline} */ { parts }) => {
    /** @type {Part[][]} */
    const lists = [];
    for (const part of parts) (lists[part.process] ??= []).push(part);
    return lists;
});

/** @param {Band} band */
function partsOf({ track }) {
    return (report.timeline && partsByProcess(report.timeline)[track.process]) ?? [];
}

/** The selected call, whether it was chosen here or among the slowest. */
function outlinedSpan() {
    const slow = selectedSlowCall();
    return slow ? spanOfCall(slow.id, slow) : selectedSpan();
}

/** @param {Painter} painter @param {Span} span @param {Area} area @param {boolean} isSelected */
function drawSpan(painter, span, area, isSelected) {
    const { band, id, begin, length, beganEarlier, stillOpen, values } = span;
    // The calls that end the process are open too, and nothing of them is missing.
    const isCut = beganEarlier || (stillOpen && partsOf(band).length > 1);
    const figure = area.width < 60 ? "" : brief(length) + (isCut ? ", cut" : "");
    painter.functionBox(area, id, figure, isSelected, { suffix: values });
    if (beganEarlier && begin >= clockAt(-1)) painter.tear(area, -1);
    if (stillOpen && begin + length <= clockAt(viewport.width + 1)) painter.tear(area, 1);
    const describe = () => [...describeFunction(id), ...describeSpan(span, TOOLTIP_LETTERS)];
    addClockTarget(area, describe, begin, length, () => selectSpan(span));
}

/** @param {Painter} painter @param {Band} band @param {Lane} lane @param {number} y @param {Span | null} selected */
function drawLane(painter, band, { ends, rows }, y, selected) {
    for (let place = lowerBound(ends, clockAt(0)); place < rows.length;) {
        const span = spanAt(band, rows[place]);
        const area = clockArea(span.begin, span.length, y, ROW);
        if (!area && span.begin > clockAt(0)) break;
        if (area) drawSpan(painter, span, area, selected?.band === band && selected.row === span.row);
        // One call stands for all those that end within its pixel.
        place = Math.max(place + 1, lowerBound(ends, clockAt((area?.x ?? -1) + 1)));
    }
}

/** Stripes the holes between parts. @param {Painter} painter @param {Band} band @param {number} y */
function drawHoles(painter, band, y) {
    partsOf(band).forEach((part, i, parts) => {
        if (!i || parts[i - 1].end >= part.begin) return;
        const [begin, first, last] = [parts[i - 1].end, parts[i - 1].number + 1, part.number - 1];
        const top = Math.max(0, y + TITLE);
        const area = clockArea(
            begin,
            part.begin - begin,
            top,
            Math.min(y + bandHeight(band) - 6, viewport.height) - top,
        );
        if (!area) return;
        const missing = first === last ? `No part ${first}` : `No parts ${first} to ${last}`;
        const text = first > last ? "Zeroed" : missing;
        painter.hatch(area);
        painter.label({ ...area, y: Math.max(top, RULER + TITLE), height: STRIP }, text);
        const describe = () => [element("b", "", text), intervalFacts(begin, part.begin - begin)];
        addClockTarget(area, describe, begin, part.begin - begin);
    });
}

/** Names the parts, along a title. @param {Painter} painter @param {Band} band @param {Area} title @param {number} x */
function drawPartNames(painter, band, { y, height }, x) {
    const parts = partsOf(band);
    for (const { number, begin, end } of parts.length > 1 ? parts : []) {
        const area = clockArea(begin, end - begin, y, height);
        if (!area || area.x < x) continue;
        painter.fill({ ...area, width: 1 }, painter.faint);
        painter.label(
            { ...area, width: area.width + 4 },
            area.width > 70 ? `part ${number}` : `#${number}`,
            "",
            painter.faint,
        );
        x = area.x + 6;
    }
}

/** @param {Painter} painter @param {Band} band @param {number} y */
function drawTitle(painter, band, y) {
    const title = { x: 0, y, width: viewport.width + 1, height: TITLE - 2 };
    painter.fill(title, painter.colour("panel"));
    const hidden = band.lanes.length - shownLanes(band);
    const text = `${hidden ? "▸" : "▾"} ${band.track.name}`;
    const remark = hidden ? `click for ${count(hidden)} deeper level${hidden > 1 ? "s" : ""}` : "";
    painter.label(title, text, remark);
    drawPartNames(painter, band, title, (text.length + remark.length + 2) * painter.letter);
    viewport.targets.push({
        ...title,
        describe: () => [element("b", "", band.track.name), facts([["Calls", count(band.track.spans.id.length)]])],
        select() {
            toggleBand(band);
            reveal(bandTop(band), bandTop(band));
        },
        zoom() {},
    });
}

/** @param {Painter} painter @param {Band} band @param {number} y @param {Span | null} selected */
function drawBand(painter, band, y, selected) {
    drawHoles(painter, band, y);
    const end = Math.min(shownLanes(band), (viewport.height - y - HEAD) / ROW);
    for (let depth = Math.max(0, Math.floor((-y - HEAD) / ROW)); depth < end; depth++)
        drawLane(painter, band, band.lanes[depth], y + HEAD + depth * ROW, selected);
    // The title stays under the ruler until the next one pushes it away.
    const titleY = Math.min(Math.max(y, RULER), y + bandHeight(band) - TITLE);
    if (titleY > y) drawStrip(painter, band, y + TITLE);
    drawTitle(painter, band, titleY);
    if (titleY <= y) drawStrip(painter, band, y + TITLE);
}

/** @param {number} tick @param {number} step */
function tickText(tick, step) {
    if (!tick) return "0 instructions";
    return tick / step < 100
        ? brief(tick).replace(/\.(\d*?)0*(?=\D)/, (_, digits) => digits && `.${digits}`)
        : count(tick);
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
        painter.fill({ x, y: 4, width: 1, height: RULER - 3 }, painter.line);
        painter.label({ x, y: 0, width: 140, height: RULER }, tickText(tick, step), "", painter.faint);
    }
    const describe = () => [element("span", "", "The clock counts the instructions that all threads have run.")];
    viewport.targets.push({ ...whole, height: RULER, describe, select() {}, zoom: () => zoomTo(0, 1) });
}

/** The first outermost call of the band that is `step` away from this one; without a band, of the first.
 * @param {Band | null} band @param {number} step */
function firstSpanOfNeighbour(band, step) {
    const filled = shownBands().filter((other) => other.lanes.length || other === band);
    const next = filled[band ? filled.indexOf(band) + step : 0];
    return next?.lanes.length ? spanAt(next, 0) : null;
}

/** The call that an arrow key leads to. Past the outermost or the innermost call lies the next track.
 * @param {Span} span @param {string} key */
function neighbourSpan({ band, row, begin, length, depth }, key) {
    if (key === "ArrowLeft" || key === "ArrowRight") {
        const { rows } = band.lanes[depth];
        const next = rows[lowerBound(rows, row) + (key === "ArrowLeft" ? -1 : 1)];
        return next === undefined ? null : spanAt(band, next);
    }
    const step = key === "ArrowUp" ? -1 : 1;
    const lane = band.lanes[depth + step];
    const near = lane?.rows[lowerBound(lane.ends, begin + 1)];
    const isRelative = near !== undefined && band.track.spans.begin[near] < begin + length;
    return isRelative ? spanAt(band, near) : firstSpanOfNeighbour(band, step);
}

/** @type {Chart} */
export const timelineChart = {
    draw(context) {
        const painter = new Painter(context);
        const selected = outlinedSpan();
        let y = RULER - viewport.top;
        for (const band of shownBands()) {
            if (y + bandHeight(band) > 0 && y < viewport.height) drawBand(painter, band, y, selected);
            y += bandHeight(band);
        }
        drawRuler(painter);
        return y + viewport.top;
    },

    key(name) {
        if (name !== "Enter" && !name.startsWith("Arrow")) return false;
        const [span, mark] = [outlinedSpan(), selectedMark()];
        const step = { ArrowLeft: -1, ArrowRight: 1 }[name];
        if (mark && step) {
            if (mark.row + step in mark.band.markClocks) moveToMark(mark.band, mark.row + step);
        } else if (span && name === "Enter") {
            zoomTo(...clockRange(span.begin, span.length));
        } else {
            const next = span ? neighbourSpan(span, name) : firstSpanOfNeighbour(mark?.band ?? null, 0);
            if (next) selectSpan(next);
            if (next) revealSpan(next);
        }
        return true;
    },

    finest: () => Math.min(1, 10 / duration),
};
