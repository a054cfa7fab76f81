/* Decides when events are collected, and acts on the functions that options watch.
 *
 * The switch is never flipped in place. It is worked out from the frames that are open, so it stays right
 * however they end (return, longjmp, an exception) and however they were found (a call, unwinding):
 *
 *     collecting = (--collect-atstart or inside --collect-in), flipped by each open function of
 *                  --toggle-collect and by each TOGGLE_COLLECT request of this execution state
 *
 * A recursive function counts once, at its outermost frame. A signal handler sees only its own frames and
 * requests. A coroutine also sees the frames of the thread that runs it. */
#ifndef TOOL_COLLECTION_H
#define TOOL_COLLECTION_H

/* The TOGGLE_COLLECT request of the recorder's thread. */
void collection_toggle(void);
/* Works the switch of the recorder's thread out again, as is needed after a change of Thread.untimed. */
void collection_update(void);

#endif
