#include "tool/vex/amd64/emit.h"

#include "tool/vex/amd64/bytes.h"
#include "tool/vex/amd64/exits.h"
#include "tool/vex/shortcuts.h"

static struct {
    bool enabled;
    bool takes_marks;
    Int offset;   /* of the next instruction in the block */
    Mark pending; /* one that applies to a later instruction */
} state;

void emit_init(void)
{
    state.enabled = true;
    exits_init();
}

bool emit_takes_marks(void)
{
    return state.takes_marks;
}

void emit_begin(Addr start)
{
    state.pending = MARK_NONE;
    state.offset = 0;
    exits_begin(state.takes_marks ? start : 0);
}

/* The core's cache: sets of 64 bytes, each starting with a guest address and its host code. Were the hash to
 * change, lookups would only miss. */
extern char VG_(tt_fast)[];
enum { FAST_BITS = 13, FAST_SET_SHIFT = 6 };

enum {
    MARK_LENGTH = 11,
    CALL_LENGTH = 5,
    JUMP_LENGTH = 5,
    SET_IP_LENGTH = 7,
    DISPATCH_LENGTH = 10,
    LONGEST = 64
};

static UChar *rewrite_mark(UChar *at, Mark mark, UInt value)
{
    if (mark == MARK_PROBE) {
        state.takes_marks = true;
    } else if (mark == MARK_CLOCK) {
        at = put_32(PUT(at, 0x48, 0x83, 0x85), offsetof(Guest, live.clock)); /* addq $value, clock(%rbp) */
        *at++ = value;
    } else if (mark == MARK_TALLY) {
        at =
            put_32(PUT(at, 0x48, 0x81, 0x85), offsetof(Guest, position.tally)); /* addq $value, tally(%rbp) */
        at = put_32(at, value);
    } else if (mark == MARK_INCREMENT) {
        at = put_32(PUT(at, 0x48, 0x8b, 0x85), offsetof(Guest, live.base)); /* mov base(%rbp), %rax */
        at = put_32(PUT(at, 0x48, 0xff, 0x80), value);                      /* incq value(%rax) */
    } else {
        state.pending = mark;
    }
    return at;
}

/* `exit` is a conditional jump over a direct exit. A call over it instead leaves its address on both stacks.
 */
static UChar *rewrite_call(UChar *at, const UChar *exit, Int length)
{
    at = put_32(PUT(at, 0xe8), JUMP_LENGTH); /* call over */
    at = exits_put_jump(at, state.offset + CALL_LENGTH, exit, length);
    at = put_32(PUT(at, 0x48, 0x8b, 0x04, 0x25), (UInt)(Addr)&recorder.top); /* over: mov top, %rax */
    return PUT(at, 0x8f, 0x40, offsetof(Frame, resume));                     /* pop resume(%rax) */
}

/* `jump` stores a register in the guest's instruction pointer, and goes to the dispatcher. */
static UChar *rewrite_indirect(UChar *at, const UChar *jump)
{
    at = put_bytes(at, jump, SET_IP_LENGTH);
    if (state.pending == MARK_RETURN)
        return PUT(put_32(PUT(at, 0xff, 0xb5), offsetof(Guest, live.resume)),
                   0xc3); /* push resume(%rbp); ret */

    UInt cache = (UInt)(Addr)VG_(tt_fast);
    at = PUT(at, jump[0], 0x89, 0xc0 | (jump[2] & 0x38));        /* mov that register, %rax */
    at = PUT(at, 0x89, 0xc1, 0xc1, 0xe9, FAST_BITS, 0x31, 0xc1); /* %ecx = %eax >> BITS ^ %eax */
    at = put_32(PUT(at, 0x81, 0xe1), (1 << FAST_BITS) - 1);      /* and $MASK, %ecx */
    at = PUT(at, 0xc1, 0xe1, FAST_SET_SHIFT);                    /* shl $SHIFT, %ecx */
    at = put_32(PUT(at, 0x48, 0x39, 0x81), cache);               /* cmp %rax, cache(%rcx) */
    at = put_32(PUT(at, 0x75, 6, 0xff, 0xa1), cache + 8);        /* jne miss; jmp *cache+8(%rcx) */
    return put_bytes(at, jump + SET_IP_LENGTH, DISPATCH_LENGTH); /* miss: */
}

static bool is_indirect(const UChar *code, Int length, const void *dispatcher)
{
    const UChar *tail = code + SET_IP_LENGTH;
    return length == SET_IP_LENGTH + DISPATCH_LENGTH && (code[0] & ~4) == 0x48 && code[1] == 0x89 &&
           IS(tail, 0x49, 0xc7, 0xc3) && get_32(tail + 3) == (Addr)dispatcher &&
           IS(tail + 7, 0x41, 0xff, 0xe3);
}

/* How VEX sets the flags for a guard that is a constant: `mov $0, %r` and `xor %r, %r`. */
static bool is_constant_guard(const UChar *code, Int length)
{
    return (length == 3 && (code[1] == 0x31 || code[1] == 0x33)) ||
           (length <= 7 && length >= 5 && !get_32(code + length - 4) &&
            ((code[length - 5] & 0xf8) == 0xb8 || code[1] == 0xc7));
}

/* The arguments between the buffer and the dispatcher's entries are passed on unread. */
Int __real_emit_AMD64Instr(Bool *, UChar *, Int, const void *, UWord, UWord, const void *, const void *,
                           const void *, const void *);

static Int rewrite(UChar *code, Int length, const void *dispatcher)
{
    if (length == MARK_LENGTH && IS(code, 0x48, 0xc7, 0x85)) { /* movq $value, offset(%rbp) */
        UInt offset = get_32(code + 3);
        if (offset >= emit_mark_offset(0) && offset < emit_mark_offset(MARK_NONE))
            return rewrite_mark(code, (offset - emit_mark_offset(0)) / sizeof(ULong), get_32(code + 7)) -
                   code;
    }
    /* With no dispatcher, the translation is in a scratch area that is reused without notice. */
    if (state.takes_marks && dispatcher && length <= LONGEST) {
        UChar original[LONGEST];
        if (state.pending == MARK_CALL && is_constant_guard(code, length))
            return 0;
        if (state.pending == MARK_CALL && exits_is_conditional(code, length)) {
            state.pending = MARK_NONE;
            put_bytes(original, code, length);
            return rewrite_call(code, original, length) - code;
        }
        if (is_indirect(code, length, dispatcher)) {
            put_bytes(original, code, length);
            return rewrite_indirect(code, original) - code;
        }
    }
    return exits_rewrite(code, length, state.offset);
}

Int __wrap_emit_AMD64Instr(Bool *is_profiling, UChar *code, Int room, const void *instruction, UWord mode,
                           UWord host, const void *chain_slow, const void *chain_fast, const void *dispatcher,
                           const void *assisted)
{
    Int length = __real_emit_AMD64Instr(is_profiling, code, room, instruction, mode, host, chain_slow,
                                        chain_fast, dispatcher, assisted);
    if (state.enabled)
        length = rewrite(code, length, dispatcher);
    state.offset += length;
    return length;
}
