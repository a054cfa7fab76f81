// The canvas that the charts share: it scrolls, pans and zooms, and sends the pointer to what was drawn under it.
// Only what is visible is drawn, so the work of a frame does not grow with the profile.

import { byId } from "./format.js";
import { continueGesture } from "./history.js";
import { EVERYTHING, state, update, watch } from "./state.js";

const ZOOM_MILLISECONDS = 160;
const scroller = byId("chart");
const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
const tooltip = byId("tooltip");

export const viewport = {
    /** @type {Chart | null} */
    chart: null,
    /** Filled by the chart as it draws; later ones are on top. @type {Target[]} */
    targets: [],
    /** The range on the screen, which trails that of the state during a zoom. */
    left: 0,
    right: 1,
    width: 0,
    height: 0,
    top: 0,
};

let drawPending = false;
/** @type {{left: number, right: number, start: number} | null} */
let glide = null;
/** The state's `top` has been set, and the chart is yet to be drawn tall enough to scroll there. */
let mustScroll = false;

function drawChart() {
    drawPending = false;
    const progress = glide ? Math.min(1, (performance.now() - glide.start) / ZOOM_MILLISECONDS) : 1;
    const remaining = (1 - progress) ** 3;
    viewport.left = state.left + (glide ? glide.left - state.left : 0) * remaining;
    viewport.right = state.right + (glide ? glide.right - state.right : 0) * remaining;
    if (progress < 1) redraw();
    else glide = null;

    Object.assign(viewport, { width: scroller.clientWidth, height: scroller.clientHeight, targets: [] });
    viewport.top = mustScroll ? state.top : scroller.scrollTop;
    canvas.width = Math.round(viewport.width * devicePixelRatio);
    canvas.height = Math.round(viewport.height * devicePixelRatio);
    canvas.style.height = `${viewport.height}px`;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    const height = viewport.chart?.draw(context) ?? 0;
    byId("extent").style.height = `${Math.max(height, viewport.height)}px`;
    if (mustScroll) scroller.scrollTop = state.top;
    mustScroll = false;
    noteScroll();
}

function noteScroll() {
    if (!mustScroll && Math.abs(scroller.scrollTop - state.top) >= 1) update({ top: Math.round(scroller.scrollTop) });
}

export function redraw() {
    if (!drawPending) requestAnimationFrame(drawChart);
    drawPending = true;
}

/** @param {number} top */
export function scrollChart(top) {
    update({ top: Math.round(Math.max(0, top)) });
}

/** Scrolls no further than is needed to show these heights. @param {number} top @param {number} bottom */
export function reveal(top, bottom) {
    if (top < state.top) scrollChart(top);
    else if (bottom > state.top + scroller.clientHeight) scrollChart(bottom - scroller.clientHeight);
}

/** @param {number} left @param {number} width */
function setRange(left, width) {
    width = Math.min(1, Math.max(width, viewport.chart?.finest() ?? 1, 1e-13));
    left = Math.max(0, Math.min(left, 1 - width));
    update({ left, right: Math.min(1, left + width) });
}

/** @param {number} left @param {number} right */
export function zoomTo(left, right) {
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches)
        glide = { left: viewport.left, right: viewport.right, start: performance.now() };
    setRange(left, right - left);
}

/** Pans, and zooms out if need be, when none of this range is visible. @param {number} left @param {number} right */
export function bringIntoRange(left, right) {
    const width = state.right - state.left;
    const margin = Math.max(0, width - (right - left)) / 4;
    const isOutside =
        right > left ? right <= state.left || left >= state.right : left < state.left || left > state.right;
    if (isOutside) zoomTo(left - margin, left - margin + Math.max(width, right - left));
}

/** @param {number} factor @param {number} anchor The fraction of the screen's width that stays in place. */
function zoomBy(factor, anchor) {
    const width = state.right - state.left;
    const next = Math.max(width * factor, viewport.chart?.finest() ?? 1);
    setRange(state.left + (width - next) * anchor, next);
}

/** @param {number} pixels */
function panBy(pixels) {
    const width = state.right - state.left;
    setRange(state.left + (pixels / viewport.width) * width, width);
}

/** The visible part of a range. @param {number} left @param {number} right @param {number} y @param {number} height */
export function areaOf(left, right, y, height) {
    const scale = viewport.width / (viewport.right - viewport.left);
    const x = Math.max(0, (left - viewport.left) * scale);
    return { x, y, width: Math.min(viewport.width + 1, (right - viewport.left) * scale) - x, height };
}

/** @param {MouseEvent} event */
function targetAt({ offsetX, offsetY }) {
    const hit = (/** @type {Area} */ { x, y, width, height }) =>
        offsetX >= Math.floor(x) && offsetX <= x + width && offsetY >= y && offsetY < y + height;
    return viewport.targets.filter(hit).pop();
}

/** @param {MouseEvent} event */
function showTooltip(event) {
    const target = targetAt(event);
    tooltip.hidden = !target;
    canvas.style.cursor = target ? "pointer" : "";
    if (!target) return;
    tooltip.replaceChildren(...target.describe());
    const { offsetWidth, offsetHeight } = tooltip;
    const below = event.clientY + 18 + offsetHeight < innerHeight;
    tooltip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - offsetWidth - 8))}px`;
    tooltip.style.top = `${below ? event.clientY + 18 : event.clientY - offsetHeight - 8}px`;
}

function listenToPointer() {
    /** @type {{x: number, y: number, moved: boolean} | null} */
    let drag = null;
    canvas.onpointerdown = (event) => {
        if (event.button) return;
        drag = { x: event.clientX, y: event.clientY, moved: false };
        canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
        if (!drag) return showTooltip(event);
        const [across, down] = [drag.x - event.clientX, drag.y - event.clientY];
        if (!drag.moved && Math.hypot(across, down) < 4) return;
        drag = { x: event.clientX, y: event.clientY, moved: true };
        tooltip.hidden = true;
        scroller.scrollTop += down;
        continueGesture();
        panBy(across);
    };
    canvas.onpointerup = (event) => {
        if (drag && !drag.moved) targetAt(event)?.select();
        tooltip.hidden = true;
        drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = () => (tooltip.hidden = true);
    canvas.ondblclick = (event) => targetAt(event)?.zoom();
    canvas.onwheel = (event) => {
        tooltip.hidden = true;
        continueGesture();
        if (event.ctrlKey || event.metaKey)
            zoomBy(Math.exp(Math.max(-50, Math.min(50, event.deltaY)) / 120), event.offsetX / viewport.width);
        else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) panBy(event.deltaX);
        else return;
        event.preventDefault();
    };
}

/** Returns whether the key meant something. @param {KeyboardEvent} event */
export function chartKey({ key, shiftKey, repeat }) {
    if (repeat) continueGesture();
    if (key === "+" || key === "=") zoomBy(0.5, 0.5);
    else if (key === "-") zoomBy(2, 0.5);
    else if (key === "0") zoomTo(0, 1);
    else if (shiftKey && key === "ArrowLeft") panBy(-viewport.width / 5);
    else if (shiftKey && key === "ArrowRight") panBy(viewport.width / 5);
    else return viewport.chart?.key(key) ?? false;
    return true;
}

export function startViewport() {
    listenToPointer();
    scroller.onscroll = noteScroll;
    watch(["top"], () => (mustScroll = Math.abs(scroller.scrollTop - state.top) >= 1));
    watch(EVERYTHING, redraw);
    new ResizeObserver(redraw).observe(scroller);
}
