#include "tool/direct/copier.h"

#include "tool/direct/ending.h"

/* Where a failed comparison goes: it puts the flags back from ax, and rax from r11 or the Machine. */
static const uint8_t *restore_and_go(bool rax_is_in_r11, const uint8_t *to)
{
    emit_to(&areas.cold);
    const uint8_t *start = emit_here();
    emit_restore_flags();
    if (rax_is_in_r11)
        emit_move(RAX, R11);
    else
        emit_variable(LOAD, RAX, &machine.rax);
    emit_jump(ALWAYS, to);
    emit_to(&areas.hot);
    return start;
}

/* Other targets share the slot of machine_jump_targets that leads here, so this refuses any but its own. The
 * jump must also check the time. In discovered code, the general path has to see it once the stack pointer
 * has moved. */
static void check_target(const Block *block)
{
    const uint8_t *refuse = restore_and_go(true, direct_jump_unknown);
    emit_move(R11, RAX);
    emit_save_flags();
    bool is_short = emit_fits_32(block->start);
    emit_compare(&machine.target, block->start, is_short);
    emit_jump(IF_UNEQUAL, refuse);
    if (!is_short) {
        emit_compare((const uint32_t *)&machine.target + 1, block->start >> 32, false);
        emit_jump(IF_UNEQUAL, refuse);
    }
    emit_variable(COMPARE, R10, &machine.left);
    emit_jump(IF_AT_LEAST, refuse);
    if (block->extent.function && extent_is_discovered(&block->extent)) {
        EMIT("\xf6\x04\x25"); /* testb $MODE_MOVED, mode */
        emit_32((uintptr_t)&machine.mode);
        emit_byte(MODE_MOVED);
        emit_jump(IF_UNEQUAL, refuse);
    }
    if (block->needs_check || !block_ignores_flags(block))
        emit_restore_flags();
    emit_move(RAX, R11);
}

/* Compares the program's code with what it is now, every time that the copy runs. */
static void check_code(const Block *block, Way way)
{
    const uint8_t *stale = restore_and_go(false, copies_add_exit((Exit){EXIT_STALE, way, 0, block->start}));
    emit_variable(STORE, RAX, &machine.rax);
    emit_save_flags();
    emit_constant(R11, block->start);
    int size = block->end - block->start, step = size < 4 ? 1 : 4;
    for (int done = 0; done < size; done += step) {
        int at = done + step <= size ? done : size - step;
        bool is_short = at <= INT8_MAX;
        emit_byte(0x40 | REX_B); /* cmp $bytes, at(%r11) */
        emit_byte(step == 1 ? 0x80 : 0x81);
        emit_byte(is_short ? 0x7b : 0xbb);
        emit_bytes(&at, is_short ? 1 : 4);
        emit_bytes((const uint8_t *)block->start + at, step);
        emit_jump(IF_UNEQUAL, stale);
    }
    if (!block_ignores_flags(block))
        emit_restore_flags();
    emit_variable(LOAD, RAX, &machine.rax);
}

/* Every loop must check the time, to let other threads and signals in. */
static void check_time(const Block *block)
{
    const uint8_t *time_is_up = copies_add_exit((Exit){EXIT_TIME, .address = block->start});
    bool keeps_flags = !block_ignores_flags(block);
    if (keeps_flags) {
        time_is_up = restore_and_go(true, time_is_up);
        emit_move(R11, RAX);
        emit_save_flags();
    }
    emit_variable(COMPARE, R10, &machine.left);
    emit_jump(IF_AT_LEAST, time_is_up);
    if (keeps_flags) {
        emit_restore_flags();
        emit_move(RAX, R11);
        emit_variable(LOAD, R11, &machine.base);
    }
}

/* Returns whether r10 is left unset, as body_copy means it. */
static bool copy_way_in(const Block *block, Way way)
{
    bool has_exit = block->needs_check || !block->count;
    if (way == WAY_CALLED) {
        emit_based(STORE, R10, RSP, 0);
        if (has_exit)
            emit_constant(R10, 0);
    } else if (way >= WAY_INDIRECT) {
        check_target(block);
    }
    if (block->needs_check)
        check_code(block, way);
    if (block->needs_check || way >= WAY_INDIRECT)
        emit_variable(LOAD, R11, &machine.base);
    if (way == WAY_LOOPED)
        check_time(block);
    return way == WAY_CALLED && !has_exit;
}

/* Returns the address of a block that must be copied next, since this one runs on into it, or 0. */
static Address copy_block(Copy *copy)
{
    static Body body; /* too large to clear for each block */
    Block *block = &body.block;
    block_read(block, copy->address, copy->way);
    body.copy = copy;
    bool count_is_unset = copy_way_in(block, copy->way);
    if (!block->count) {
        copy->is_declined = true;
        emit_jump(ALWAYS, copies_add_exit((Exit){EXIT_DECLINED, .address = block->start}));
        return 0;
    }
    copies_depend_on(block->start, block->end);
    if (block->stub.instructions)
        copies_depend_on(block->stub_address, block->stub_address + block->stub.size);
    body_copy(&body, count_is_unset);
    if (!ending_copy(&body))
        return 0;

    /* Nearly every call returns, so what follows it is copied at once, which saves a jump at each return.
     * But a program need not tell Valgrind when it changes code that has yet to run. */
    emit_constant(R10, 0);
    if (extent_contains(&block->extent, block->end) && !copies_find(block->end, WAY_PLAIN) &&
        !block->is_unguarded && !copies_are_full())
        return block->end;
    copies_emit_jump(ALWAYS, block->end, WAY_PLAIN);
    return 0;
}

Copy *copier_get(Address address, Way way)
{
    Copy *copy = copies_find(address, way);
    if (copy)
        return copy;
    copy = copies_begin(address, way);
    for (Address next = copy_block(copy); next;)
        next = copy_block(copies_begin(next, WAY_PLAIN));
    return copy;
}
