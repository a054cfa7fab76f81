#include "tool/vex/amd64/exits.h"

#include "tool/vex/amd64/bytes.h"
#include "tool/run/state.h"
#include "libvex.h"

VexTranslateResult __real_LibVEX_Translate(VexTranslateArgs *arguments);
Int __real_LibVEX_evCheckSzB(VexArch arch);
VexInvalRange __real_LibVEX_Chain(VexArch arch, VexEndness endness, void *place, const void *unchained,
                                  const void *target);
VexInvalRange __real_LibVEX_UnChain(VexArch arch, VexEndness endness, void *place, const void *target,
                                    const void *unchained);

/* The event check starts each block, and counts down the thread's time slice.
 * VEX's is `decl 8(%rbp); jns on; jmp *(%rbp); on:`, and ours is `decl 8(%rbp); js stub`. */
#define VEX_CHECK 0xff, 0x4d, 0x08, 0x79, 0x03, 0xff, 0x65, 0x00
#define OUR_CHECK 0xff, 0x4d, 0x08, 0x0f, 0x88

/* A stub sets the instruction pointer, has a *tag*, and ends in the *place* that the core patches. The tag is
 * `mov $n, %eax`, whose halves say how far before the place the stub and the jump's displacement are. */
enum { CHECK_LENGTH = 9, TAG = 0xb8, TAG_LENGTH = 5, PLACE_LENGTH = 13, JUMP_OVER_LENGTH = 2 };
enum { LONGEST_STUB = 17 + TAG_LENGTH + PLACE_LENGTH };

typedef struct {
    Int displacement; /* where in the block the jump to the stub has its displacement */
    Addr target;
    UChar place[PLACE_LENGTH]; /* zeros for the event check */
} Exit;

static struct {
    bool enabled;
    Addr start; /* of the block being translated, or 0 if it keeps VEX's form */
    ARRAY(Exit) exits;
} state;

void exits_init(void)
{
    state.enabled = true;
}

void exits_begin(Addr start)
{
    state.start = start;
}

Int __wrap_LibVEX_evCheckSzB(VexArch arch)
{
    return __real_LibVEX_evCheckSzB(arch) + state.enabled;
}

/* If the code up to `end` is `mov $target, %r11; mov %r11, rip(%rbp)` and a place, returns that place. */
static const UChar *read_exit(const UChar *code, const UChar *end, Addr *target)
{
    bool is_short = end - code == 14 + PLACE_LENGTH && IS(code, 0x49, 0xc7, 0xc3);
    if (!is_short && !(end - code == 17 + PLACE_LENGTH && IS(code, 0x49, 0xbb)))
        return NULL;
    const UChar *place = end - PLACE_LENGTH;
    if (!IS(place - 7, 0x4c, 0x89, 0x9d) || !IS(place, 0x49, 0xbb) || !IS(end - 3, 0x41, 0xff, 0xd3))
        return NULL;
    *target = is_short ? (Addr)(Int)get_32(code + 3) : get_32(code + 2) | (Addr)get_32(code + 6) << 32;
    return place;
}

bool exits_is_conditional(const UChar *code, Int length)
{
    Addr target;
    return (code[0] & 0xf0) == 0x70 && read_exit(code + JUMP_OVER_LENGTH, code + length, &target);
}

static void add_exit(const UChar *code, const UChar *end, Int displacement)
{
    Exit exit = {displacement, 0, {0}};
    put_bytes(exit.place, read_exit(code, end, &exit.target), PLACE_LENGTH);
    array_push(&state.exits, exit);
}

UChar *exits_put_jump(UChar *code, Int offset, const UChar *exit, Int length)
{
    add_exit(exit + JUMP_OVER_LENGTH, exit + length, offset + 1);
    return put_32(PUT(code, 0xe9), 0);
}

Int exits_rewrite(UChar *code, Int length, Int offset)
{
    if (offset == 0) {
        if (length != sizeof((UChar[]){VEX_CHECK}) || !IS(code, VEX_CHECK))
            state.start = 0;
        if (!state.start)
            return PUT(code + length, 0x90) - code; /* nop */
        array_push(&state.exits, (Exit){.displacement = CHECK_LENGTH - 4, .target = state.start});
        return put_32(PUT(code, OUR_CHECK), 0) - code;
    }
    Addr target;
    if (!state.start || length < PLACE_LENGTH)
        return length;
    if (read_exit(code, code + length, &target)) {
        add_exit(code, code + length, offset + 1);
        return put_32(PUT(code, 0xe9), 0) - code; /* jmp stub */
    }
    if (exits_is_conditional(code, length)) {
        add_exit(code + JUMP_OVER_LENGTH, code + length, offset + 2);
        return put_32(PUT(code, 0x0f, 0x80 | ((code[0] & 0x0f) ^ 1)), 0) - code; /* jcc stub */
    }
    return length;
}

static UChar *put_set_ip(UChar *at, Addr address)
{
    const UInt ip = offsetof(Guest, registers.guest_RIP);
    if (address <= INT32_MAX)
        return put_32(put_32(PUT(at, 0x48, 0xc7, 0x85), ip), address); /* movq $address, ip(%rbp) */
    at = put_32(put_32(PUT(at, 0x49, 0xbb), address), address >> 32);  /* movabs $address, %r11 */
    return put_32(PUT(at, 0x4c, 0x89, 0x9d), ip);                      /* mov %r11, ip(%rbp) */
}

static void point(UChar *displacement, const UChar *target)
{
    put_32(displacement, target - (displacement + 4));
}

VexTranslateResult __wrap_LibVEX_Translate(VexTranslateArgs *arguments)
{
    state.exits.count = 0;
    VexTranslateResult result = __real_LibVEX_Translate(arguments);
    if (result.status != VexTransOK)
        return result;
    UChar *block = arguments->host_bytes, *at = block + *arguments->host_bytes_used;
    REQUIRE(at + state.exits.count * LONGEST_STUB <= block + arguments->host_bytes_size);
    for (const Exit *exit = state.exits.items; exit < state.exits.items + state.exits.count; exit++) {
        UChar *stub = at, *jump = block + exit->displacement;
        point(jump, stub);
        at = put_set_ip(at, exit->target);
        if (exit->place[0]) {
            UChar *place = at + TAG_LENGTH;
            put_32(PUT(at, TAG), (place - stub) << 16 | (place - jump));
            at = put_bytes(place, exit->place, PLACE_LENGTH);
        } else {
            at = PUT(at, 0xff, 0x65, 0x00); /* jmp *(%rbp) */
        }
    }
    *arguments->host_bytes_used = at - block;
    return result;
}

/* The displacement of the jump that leads to this place's stub; NULL in a block of VEX's form. */
static UChar *jump_to(UChar *place)
{
    return place[-TAG_LENGTH] == TAG ? place - (get_32(place - 4) & 0xffff) : NULL;
}

extern void VG_(disp_cp_chain_me_to_fastEP)(void);

VexInvalRange __wrap_LibVEX_Chain(VexArch arch, VexEndness endness, void *place, const void *unchained,
                                  const void *target)
{
    UChar *jump = jump_to(place);
    const UChar *start = target;
    if (unchained == (const void *)VG_(disp_cp_chain_me_to_fastEP))
        start -= CHECK_LENGTH;
    Word distance = (const UChar *)target - (UChar *)place;
    if (jump && IS(start, OUR_CHECK) && distance > INT32_MIN / 2 && distance < INT32_MAX / 2)
        point(jump, target);
    return __real_LibVEX_Chain(arch, endness, place, unchained, target);
}

VexInvalRange __wrap_LibVEX_UnChain(VexArch arch, VexEndness endness, void *place, const void *target,
                                    const void *unchained)
{
    UChar *jump = jump_to(place);
    if (jump)
        point(jump, (UChar *)place - (get_32((UChar *)place - 4) >> 16));
    return __real_LibVEX_UnChain(arch, endness, place, target, unchained);
}
