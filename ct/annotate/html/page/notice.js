// A sentence that floats over the page, to say why something could not be done as it was asked. It moves nothing, so it
// cannot come between the two clicks of a double-click.

import { byId } from "./format.js";

/** An empty text takes the notice away. @param {string} text */
export function tell(text) {
    Object.assign(byId("notice"), { textContent: text, hidden: !text });
}

/** A notice stays until the user does something else. */
export function startNotices() {
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => tell(""), { capture: true });
}
