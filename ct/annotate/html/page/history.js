// Keeps the address a link to the view. A *step*, which changes what the chart shows, also gets an entry of its own in
// the browser's history, so that Back undoes it. Selecting, scrolling and typing only amend the present entry.

import { writeLink } from "./link.js";
import { COSTS, EVERYTHING, state, watch } from "./state.js";

/** @type {(keyof state)[]} */
const STEPS = ["view", ...COSTS, "left", "right"];
/** Browsers limit how often the address may change. */
const AMEND_MILLISECONDS = 150;
/** The longest pause within one drag, or one turn of the wheel. */
const GESTURE_MILLISECONDS = 600;

/** The state that the present entry stands for. */
let recorded = { ...state };
let amendTimer = 0;
let isGesture = false;
let lastGestureStep = -Infinity;

export function amendEntry() {
    clearTimeout(amendTimer);
    history.replaceState(history.state, "", writeLink(recorded));
}

/** Says that the next change is one of a stream, all of which is one step. */
export function continueGesture() {
    isGesture = true;
    queueMicrotask(() => queueMicrotask(() => (isGesture = false)));
}

function recordChange() {
    if (EVERYTHING.every((key) => state[key] === recorded[key])) return;
    const isStep = STEPS.some((key) => state[key] !== recorded[key]);
    const goesOn = isGesture && performance.now() - lastGestureStep < GESTURE_MILLISECONDS;
    if (isStep) lastGestureStep = isGesture ? performance.now() : -Infinity;
    if (isStep && !goesOn) {
        amendEntry();
        history.pushState(history.state, "", writeLink(state));
    } else {
        clearTimeout(amendTimer);
        amendTimer = setTimeout(amendEntry, AMEND_MILLISECONDS);
    }
    recorded = { ...state };
}

/** @param {() => void} follow Sets the state from the address. It runs now, and after Back or Forward. */
export function startHistory(follow) {
    const arrive = () => {
        clearTimeout(amendTimer);
        follow();
        recorded = { ...state };
    };
    // One action may update the state several times, and is recorded when it is over.
    watch(EVERYTHING, () => queueMicrotask(recordChange));
    addEventListener("popstate", arrive);
    arrive();
}
