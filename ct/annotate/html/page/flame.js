// Draws the top-down and bottom-up flame graphs, and moves the selection through them.

import { LEFT_OUT, currentRoot, currentTree, selectedBox } from "./boxes.js";
import { isDiff, report } from "./data.js";
import { byId, count, element, facts, growth, percent, signed } from "./format.js";
import { describeFunction, shortName } from "./names.js";
import { Painter, ROW } from "./paint.js";
import { briefCost, currentScope, currentTotal, eventUnit, exactCost, functionRow } from "./state.js";
import { oldColumn, select, state } from "./state.js";
import { areaOf, bringIntoRange, reveal, scrollChart, viewport, zoomTo } from "./viewport.js";

/** @typedef {import("./boxes.js").Box} FlameBox */

/** How far past the visible rows to look, so that the scroll bar has somewhere to go. */
const ROWS_AHEAD = 12;

/** @param {FlameBox} box @returns {[number, number]} */
function boxRange(box) {
    const whole = currentRoot()?.width || 1;
    return [box.left / whole, (box.left + box.width) / whole];
}

/** @param {FlameBox} box */
function boxFacts(box) {
    const share = (/** @type {number} */ cost) => [exactCost(cost), percent(cost, currentTotal())];
    const tree = currentTree();
    if (isDiff)
        return [
            ["Before", exactCost(box.before)],
            ["Now", exactCost(box.now)],
            ["Change", signed(box.now - box.before, exactCost), growth(box.now, box.before)],
        ];
    if (!tree || box.row <= 0) return [[box.depth === 1 && box.id > 0 ? "Self" : "Cost", ...share(box.now)]];
    const rows = [
        ["Total", ...share(box.now)],
        ["Self", ...share(tree.self[0][box.row])],
    ];
    const calls = tree.table.calls[box.row];
    return calls ? [...rows, ["Calls", count(calls), `${briefCost(box.now / calls)} each`]] : rows;
}

/** What a figure of the bottom-up graph is, if that is not the table's self cost. @param {FlameBox} box */
function bottomUpRemark(box) {
    const [spender] = box.ancestry;
    if (box.depth > 1) {
        const extra = spender.scale < 1 ? ", with some inlined code that was counted together with it," : "";
        return `Self cost of ${shortName(spender.id)}${extra} when it is reached this way:`;
    }
    const [{ self }, row] = [currentScope().functions, functionRow(box.id)];
    const [now = 0, before = 0] = [self[state.event][row], self[oldColumn()][row]];
    if (exactCost(now) === exactCost(box.now) && exactCost(before) === exactCost(box.before)) return "";
    const inTable = `Its self cost in the table is ${exactCost(before)} → ${exactCost(now)}.`;
    return `${inTable} This graph gives inlined code to the real function, and may lack small paths.`;
}

/** @param {FlameBox} box */
function describeBox(box) {
    const head = box.id > 0 ? describeFunction(box.id) : [element("b", "", box.id ? "Left out" : "Everything")];
    let remark = box.id > 0 && state.view === "callers" ? bottomUpRemark(box) : "";
    if (box.id === LEFT_OUT) remark = "Small or cold paths: their cost is known, but not their calls.";
    return [...head, ...(remark ? [element("div", "faint", remark)] : []), facts(boxFacts(box))];
}

/** @param {FlameBox} box */
function selectBox(box) {
    if (box.id !== LEFT_OUT) select(box.id, box.path);
}

/** @param {FlameBox} box */
function zoomToBox(box) {
    zoomTo(...boxRange(box));
    if (!box.depth || box.depth * ROW > state.top + viewport.height / 2) scrollChart((box.depth - 3) * ROW);
}

/** @param {Painter} painter @param {FlameBox} box @param {Area} area @param {boolean} selected */
function drawBox(painter, box, area, selected) {
    const figure = area.width < 60 ? "" : isDiff ? growth(box.now, box.before) : percent(box.now, currentTotal());
    if (box.id > 0) {
        const fill = isDiff ? painter.changeFill(box.now, box.before) : undefined;
        painter.functionBox(area, box.id, figure, selected, { fill });
    } else if (box.id === LEFT_OUT) {
        painter.hatch(area);
        painter.label(area, "left out", figure, painter.faint);
    } else {
        painter.fill(area, painter.neutral);
        painter.label(area, "all", `${count(box.now)} ${eventUnit()}${isDiff ? `, ${figure}` : ""}`);
    }
    viewport.targets.push({
        ...area,
        describe: () => describeBox(box),
        select: () => selectBox(box),
        zoom: () => zoomToBox(box),
    });
}

/** One grey box for neighbours that are too narrow to draw.
 * @param {Painter} painter @param {FlameBox[]} boxes @param {number} y */
function drawDust(painter, boxes, y) {
    const [left, right] = [boxRange(boxes[0])[0], boxRange(boxes[boxes.length - 1])[1]];
    const area = areaOf(left, right, y, ROW);
    if (area.width < 0.5) return;
    painter.fill(area, painter.neutral);
    painter.label(area, `${count(boxes.length)} more`, "", painter.faint);
    viewport.targets.push({
        ...area,
        describe: () => [element("span", "", `${count(boxes.length)} boxes too narrow to draw. Double-click to zoom.`)],
        select() {},
        zoom: () => zoomTo(left, right),
    });
}

/** @param {FlameBox} box */
function revealBox(box) {
    bringIntoRange(...boxRange(box));
    reveal((box.depth - 1) * ROW, (box.depth + 2) * ROW);
}

/** Scrolls a selection that is far down into view, past the frames that start a program: Rust has a screenful. */
export function scrollToSelection() {
    const [box, height] = [selectedBox(), byId("chart").clientHeight];
    if (!box || box.depth * ROW < 0.6 * height) return;
    const { functions } = report;
    const first = box.ancestry.find(({ id }) => functions[id]?.kind === "program" && functions[id].file) ?? box;
    scrollChart(Math.max((first.depth - 1) * ROW, box.depth * ROW - 0.6 * height));
}

/** Brings the selected box into view, and zooms in if it is too narrow to read. */
export function focusSelectedBox() {
    const box = selectedBox();
    if (!box) return;
    revealBox(box);
    const [left, right] = boxRange(box);
    if ((right - left) / (state.right - state.left) < 1 / 30) zoomTo(left - (right - left), right + (right - left));
}

/** @type {Chart} */
export const flameChart = {
    draw(context) {
        const root = currentRoot();
        const painter = new Painter(context);
        if (!root?.width) {
            painter.label({ x: 8, y: 8, width: viewport.width, height: ROW }, `No ${eventUnit()} were counted here.`);
            return 0;
        }
        const selected = selectedBox();
        const [left, right] = [viewport.left * root.width, viewport.right * root.width];
        const narrowest = (0.4 * (right - left)) / viewport.width;
        const lastRow = (viewport.top + viewport.height) / ROW;
        let deepest = 0;
        const pending = [root];
        for (let box; (box = pending.pop());) {
            deepest = Math.max(deepest, box.depth);
            const area = areaOf(...boxRange(box), box.depth * ROW - viewport.top, ROW);
            if (area.y > -ROW && box.depth < lastRow) drawBox(painter, box, area, box === selected);
            if (box.depth > lastRow + ROWS_AHEAD) continue;
            /** @type {FlameBox[]} */
            const dust = [];
            for (const child of box.children) {
                if (child.left + child.width <= left + narrowest / 8 || child.left >= right - narrowest / 8) continue;
                (child.width >= narrowest ? pending : dust).push(child);
            }
            if (dust.length && box.depth < lastRow) drawDust(painter, dust, area.y + ROW);
        }
        return (deepest + 2) * ROW;
    },

    key(name) {
        const box = selectedBox() ?? currentRoot();
        if (!box) return false;
        if (name === "Enter") {
            zoomToBox(box);
            return true;
        }
        const siblings = box.parent?.children ?? [];
        const place = siblings.indexOf(box);
        /** @type {Record<string, FlameBox | null | undefined>} */
        const neighbours = {
            ArrowUp: box.parent,
            ArrowDown: box.children[0],
            ArrowLeft: siblings[place - 1],
            ArrowRight: siblings[place + 1],
        };
        const next = neighbours[name];
        if (next && next.id !== LEFT_OUT) {
            selectBox(next);
            revealBox(next);
        }
        return name in neighbours;
    },

    finest: () => 1 / (currentRoot()?.width || 1),
};
