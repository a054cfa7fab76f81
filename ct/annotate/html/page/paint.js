// How a box is coloured and drawn, in the flame graphs and the timeline alike. Hue says whose code it is, and
// varies a little with the name so that neighbours differ. In a diff it says how the cost changed.

import { report } from "./data.js";
import { currentSearch } from "./search.js";
import { state } from "./state.js";
import { isDark } from "./theme.js";

export const ROW = 20;
const INK_ON_BRIGHT = "#161a21";
const FONT = '12px ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';

/** Per kind: the lowest hue, the range of hues and the saturation. */
const TINTS = { program: [14, 32, 88], library: [178, 44, 52], label: [268, 30, 62], root: [220, 0, 10] };

/** By function, in the light theme and in the dark one. @type {string[][]} */
const functionFills = [Array(report.functions.length), Array(report.functions.length)];

export class Painter {
    /** @param {CanvasRenderingContext2D} context */
    constructor(context) {
        this.context = context;
        this.style = getComputedStyle(document.documentElement);
        this.dark = isDark();
        this.ink = this.colour("ink");
        this.faint = this.colour("faint");
        this.line = this.colour("line");
        this.neutral = this.colour("neutral");
        this.search = currentSearch();
        context.font = FONT;
        context.textBaseline = "middle";
        this.letter = context.measureText("m").width;
    }

    /** A colour of the style sheet. @param {string} name */
    colour(name) {
        return this.style.getPropertyValue(`--${name}`);
    }

    /** @param {number} id */
    functionFill(id) {
        const { short, kind, inlined } = report.functions[id];
        let hash = 0;
        for (let i = 0; i < short.length; i++) hash = Math.imul(hash ^ short.charCodeAt(i), 0x9e3779b1);
        const [hue, range, saturation] = TINTS[kind];
        const shade = (hash >>> 16) % 6;
        const light = inlined ? (this.dark ? 23 : 88) + shade / 2 : (this.dark ? 60 : 69) + shade;
        const muted = this.dark ? (inlined ? 0.5 : 0.8) : 1;
        return `hsl(${hue + (range * (hash >>> 24)) / 255} ${saturation * muted}% ${light}%)`;
    }

    /** @param {number} now @param {number} before */
    changeFill(now, before) {
        if (now === before) return this.neutral;
        const strength = Math.sqrt(Math.abs(now - before) / Math.max(now, before));
        const light = this.dark ? 24 + 18 * strength : 90 - 22 * strength;
        return `hsl(${now > before ? 4 : 212} ${(this.dark ? 10 : 25) + 60 * strength}% ${light}%)`;
    }

    /** @param {Area} area @param {string} fill */
    fill({ x, y, width, height }, fill) {
        this.context.fillStyle = fill;
        // Whole pixels keep narrow boxes from blurring into each other.
        const [left, right] = [Math.round(x), Math.round(x + width)];
        this.context.fillRect(left, y, Math.max(1, right - left - (width > 3 ? 1 : 0)), height - 1);
    }

    /** @param {Area} area @param {string} colour @param {number} weight */
    outline({ x, y, width, height }, colour, weight) {
        this.context.strokeStyle = colour;
        this.context.lineWidth = weight;
        this.context.strokeRect(x + weight / 2, y + weight / 2, Math.max(0, width - 1 - weight), height - 1 - weight);
    }

    /** Stripes, for cost whose details are not known. @param {Area} area */
    hatch({ x, y, width, height }) {
        const { context } = this;
        if (width < 4) return this.fill({ x, y, width, height }, this.neutral);
        context.save();
        context.beginPath();
        context.rect(x, y, width, height - 1);
        context.clip();
        context.beginPath();
        for (let at = x - height; at < x + width; at += 5) {
            context.moveTo(at, y + height);
            context.lineTo(at + height, y);
        }
        context.strokeStyle = this.line;
        context.lineWidth = 1.5;
        context.stroke();
        context.restore();
    }

    /** Gives a box a torn edge. @param {Area} area @param {number} side -1 for the left, and 1 for the right. */
    tear({ x, y, width, height }, side) {
        if (width < 8) return;
        const { context } = this;
        const edge = Math.round(side < 0 ? x : Math.min(x + width - 1, context.canvas.clientWidth));
        context.beginPath();
        for (let i = 0; i <= 6; i++) context.lineTo(edge - (i % 2) * 3 * side, y + (i * (height - 1)) / 6);
        context.fillStyle = this.colour("page");
        context.fill();
    }

    /** Cuts the end off a text that is too wide. @param {string} text @param {Area} area */
    fit(text, { width }) {
        const room = Math.floor((width - 8) / this.letter);
        return text.length > room ? `${text.slice(0, room - 1)}…` : text;
    }

    /** Writes as much of the text as fits, then the figure if there is still room.
     * @param {Area} area @param {string} text @param {string} figure */
    label({ x, y, width, height }, text, figure = "", colour = this.ink) {
        const room = Math.floor((width - 8) / this.letter);
        if (room < 3) return;
        const { context } = this;
        // The end of a qualified name says the most, and so does the offset of a function that has no name.
        const last = text.match(/\+0x\w+$/)?.[0] ?? text.slice(text.includes("::") ? text.lastIndexOf("::") + 2 : 0);
        let cut = last.length > room ? last.slice(0, room - 1) + "…" : last;
        if (last.length < text.length && last.length + 6 < room) cut = "…" + text.slice(1 - room);
        context.fillStyle = colour;
        context.fillText(text.length > room ? cut : text, x + 4, y + height / 2, width - 8);
        if (text.length + figure.length + 2 > room) return;
        context.globalAlpha *= 0.7;
        context.fillText(figure, x + 4 + (text.length + 1) * this.letter, y + height / 2);
        context.globalAlpha /= 0.7;
    }

    /** A function's box, faded if a search misses it, and outlined if it or its function is selected.
     * @param {Area} area @param {number} id @param {string} figure @param {boolean} selected
     * @param {{fill?: string, suffix?: string}} extras Another colour than its own, and a text to follow its name. */
    functionBox(area, id, figure, selected, { fill, suffix = "" } = {}) {
        const { context } = this;
        const { short, inlined } = report.functions[id];
        const missed = this.search && !this.search.functions[id];
        context.globalAlpha = missed ? 0.22 : 1;
        this.fill(area, fill ?? (functionFills[Number(this.dark)][id] ??= this.functionFill(id)));
        if (area.width > 20) {
            if (inlined) context.font = `italic ${FONT}`;
            context.globalAlpha = missed ? 0.5 : 1;
            const text = short.length * this.letter + 40 < area.width ? this.fit(short + suffix, area) : short;
            this.label(area, text, figure, fill || inlined || missed ? this.ink : INK_ON_BRIGHT);
            if (inlined) context.font = FONT;
        }
        context.globalAlpha = 1;
        if (selected) this.outline(area, this.ink, 2);
        else if (id === state.id && area.width > 2) this.outline(area, this.ink, 1);
    }
}
