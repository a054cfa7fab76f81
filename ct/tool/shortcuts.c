#include "tool/shortcuts.h"

#include "tool/state.h"
#include "libvex.h"
#include "pub_tool_tooliface.h"

extern Int VG_(clo_sanity_level);

typedef enum { MARK_PROBE, MARK_CLOCK, MARK_TALLY, MARK_INCREMENT, MARK_CALL, MARK_RETURN, MARK_NONE } Mark;

static struct {
    bool thorough;  /* the user wants VEX's checks, and plain code */
    bool available; /* a mark has come through */
    uint64_t discards;
    Mark pending; /* one that applies to a later instruction */
} shortcuts = {.pending = MARK_NONE};

/* VEX checks the IR twice for every block, and tidies it up after the tool, whose IR has nothing to tidy.
 * That is a quarter of the time to translate. */
void __real_sanityCheckIRSB(const IRSB *block, const HChar *caller, Bool flat, IRType word);
IRSB *__real_cprop_BB(IRSB *block);
void __real_do_deadcode_BB(IRSB *block);

void __wrap_sanityCheckIRSB(const IRSB *block, const HChar *caller, Bool flat, IRType word)
{
    if (shortcuts.thorough)
        __real_sanityCheckIRSB(block, caller, flat, word);
}

IRSB *__wrap_cprop_BB(IRSB *block)
{
    return shortcuts.thorough ? __real_cprop_BB(block) : block;
}

void __wrap_do_deadcode_BB(IRSB *block)
{
    if (shortcuts.thorough)
        __real_do_deadcode_BB(block);
}

/* No frame of the running stack may resume in a translation that has been discarded. The frames under one
 * that was sent to the dispatcher were sent there no later, so each is visited once. */
static void drop_stale_resumes(void)
{
    Stack *stack = recorder.stack;
    if (!stack || stack->discards_seen == shortcuts.discards)
        return;
    stack->discards_seen = shortcuts.discards;
    const void *dispatcher = (const void *)VG_(disp_cp_xindir);
    for (Frame *frame = recorder.top; frame > stack->frames && frame->resume != dispatcher; frame--)
        frame->resume = dispatcher;
}

static void note_discard(Addr address, VexGuestExtents extents)
{
    (void)address, (void)extents;
    shortcuts.discards++;
    drop_stale_resumes();
}

void shortcuts_init(void)
{
    shortcuts.thorough = VG_(clo_sanity_level) > 1;
    static const Observer observer = {.switched = drop_stale_resumes};
    recorder_observe(&recorder, &observer);
    VG_(needs_superblock_discards)(note_discard);
}

static UInt mark_offset(Mark mark)
{
    return sizeof(Guest) + mark * sizeof(ULong);
}

static bool add_mark(IRSB *block, Mark mark, Int value)
{
    if (shortcuts.available)
        addStmtToIRSB(block, IRStmt_Put(mark_offset(mark), ir_u64(value)));
    return shortcuts.available;
}

void shortcuts_begin_block(IRSB *block)
{
    shortcuts.pending = MARK_NONE;
#if defined(VGA_amd64)
    if (!shortcuts.available && !shortcuts.thorough)
        addStmtToIRSB(block, IRStmt_Put(mark_offset(MARK_PROBE), ir_u64(1)));
#else
    (void)block;
#endif
}

bool shortcuts_add_to_clock(IRSB *block, UInt instructions)
{
    return instructions <= INT8_MAX && add_mark(block, MARK_CLOCK, instructions);
}

bool shortcuts_add_to_tally(IRSB *block, Int amount)
{
    return add_mark(block, MARK_TALLY, amount);
}

bool shortcuts_increment(IRSB *block, Word distance)
{
    return distance == (Int)distance && add_mark(block, MARK_INCREMENT, distance);
}

void shortcuts_mark_call(IRSB *block, Addr return_address)
{
    /* An exit that is never taken supplies the code to resume in, and the core chains it like any other. */
    if (add_mark(block, MARK_CALL, 0))
        addStmtToIRSB(block, IRStmt_Exit(IRExpr_Const(IRConst_U1(False)), Ijk_Boring,
                                         IRConst_U64(return_address), block->offsIP));
}

void shortcuts_mark_return(IRSB *block)
{
    add_mark(block, MARK_RETURN, 0);
}

#if defined(VGA_amd64)

/* The core's cache: sets of 64 bytes, each starting with a guest address and its host code. Were the hash to
 * change, lookups would only miss. */
extern char VG_(tt_fast)[];
enum { FAST_BITS = 13, FAST_SET_SHIFT = 6 };

enum { MARK_LENGTH = 11, SET_IP_LENGTH = 7, DISPATCH_LENGTH = 10, LONGEST = 64 };

static UChar *put_bytes(UChar *at, const UChar *bytes, size_t count)
{
    while (count--)
        *at++ = *bytes++;
    return at;
}

static UChar *put_32(UChar *at, UInt value)
{
    __builtin_memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

static UInt get_32(const UChar *at)
{
    UInt value;
    __builtin_memcpy(&value, at, sizeof value);
    return value;
}

#define BYTES(...) (const UChar[]){__VA_ARGS__}, sizeof((const UChar[]){__VA_ARGS__})
#define PUT(at, ...) put_bytes(at, BYTES(__VA_ARGS__))
#define IS(at, ...) (VG_(memcmp)(at, BYTES(__VA_ARGS__)) == 0)

static UChar *rewrite_mark(UChar *at, Mark mark, UInt value)
{
    if (mark == MARK_PROBE) {
        shortcuts.available = true;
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
        shortcuts.pending = mark;
    }
    return at;
}

/* `exit` is a conditional jump over a direct exit. A call over it instead leaves its address on both stacks.
 */
static UChar *rewrite_call(UChar *at, const UChar *exit, Int length)
{
    at = put_32(PUT(at, 0xe8), length - 2);                                  /* call over */
    at = put_bytes(at, exit + 2, length - 2);                                /* the exit */
    at = put_32(PUT(at, 0x48, 0x8b, 0x04, 0x25), (UInt)(Addr)&recorder.top); /* over: mov top, %rax */
    return PUT(at, 0x8f, 0x40, offsetof(Frame, resume));                     /* pop resume(%rax) */
}

/* `jump` stores a register in the guest's instruction pointer, and goes to the dispatcher. */
static UChar *rewrite_indirect(UChar *at, const UChar *jump)
{
    at = put_bytes(at, jump, SET_IP_LENGTH);
    if (shortcuts.pending == MARK_RETURN)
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

Int __wrap_emit_AMD64Instr(Bool *is_profiling, UChar *code, Int room, const void *instruction, UWord mode,
                           UWord host, const void *chain_slow, const void *chain_fast, const void *dispatcher,
                           const void *assisted)
{
    Int length = __real_emit_AMD64Instr(is_profiling, code, room, instruction, mode, host, chain_slow,
                                        chain_fast, dispatcher, assisted);
    if (length == MARK_LENGTH && IS(code, 0x48, 0xc7, 0x85)) { /* movq $value, offset(%rbp) */
        UInt offset = get_32(code + 3);
        if (offset >= mark_offset(0) && offset < mark_offset(MARK_NONE))
            return rewrite_mark(code, (offset - mark_offset(0)) / sizeof(ULong), get_32(code + 7)) - code;
    }
    /* With no dispatcher, the translation is in a scratch area that is reused without notice. */
    if (!shortcuts.available || !dispatcher || length > LONGEST)
        return length;

    UChar original[LONGEST];
    if (shortcuts.pending == MARK_CALL && is_constant_guard(code, length))
        return 0;
    if (shortcuts.pending == MARK_CALL && (code[0] & 0xf0) == 0x70) {
        shortcuts.pending = MARK_NONE;
        put_bytes(original, code, length);
        return rewrite_call(code, original, length) - code;
    }
    if (is_indirect(code, length, dispatcher)) {
        put_bytes(original, code, length);
        return rewrite_indirect(code, original) - code;
    }
    return length;
}

#endif
