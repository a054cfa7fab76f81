#include "tool/direct/copies.h"

#include "tool/direct/discards.h"

enum {
    /* --num-transtab-sectors limits the copies as it does translations. */
    BYTES_PER_SECTOR = 5 << 20,
    /* Copies are emptied only at certain moments, so this much is kept free in each area. */
    RESERVE = 2 << 20,
    EXIT_SIZE = 16 + sizeof(Exit),
    /* The tables have a copy and a spot for so many bytes of the hot area. Real code needs fewer, and
     * reserving for the worst case would take a gigabyte of addresses. */
    BYTES_PER_COPY = 48,
    BYTES_PER_SPOT = 12,
    /* As many as the code in RESERVE could have. */
    SPARE_COPIES = RESERVE / JUMP_SIZE,
    SPARE_SPOTS = RESERVE,
    FIRST_INDEX_SIZE = 1 << 12,
    SALT_STRIDE = 40503, /* odd, so that no two salts are the same, and about 65536 / the golden ratio */
};

static struct {
    Copy *all; /* by number, in the order of their code; number 0 is none */
    uint32_t count;
    Spot *spots;
    uint32_t spot_count;
    uint32_t most_copies, most_spots; /* without the spare ones */

    uint32_t *index; /* open addressing: the newest copy for each address and way */
    size_t index_size, index_used;

    Table salts; /* (function, start of an extent) -> its salt's number, from 1 */
    Exit *last_exit;
    /* The jump that ends the hot area, if one does, and the branch just before it. */
    struct {
        uint8_t *end;
        Exit *exit; /* NULL if its copy exists */
    } last_jump, last_branch;
} copies;

static void kill_by_number(uint32_t number)
{
    copies_kill(&copies.all[number]);
}

static void clear_index(size_t size)
{
    host_release(copies.index);
    copies.index = host_allocate(size * sizeof *copies.index);
    copies.index_size = size;
    copies.index_used = 0;
}

void copies_init(void)
{
    emit_init((size_t)VG_(clo_num_transtab_sectors) * BYTES_PER_SECTOR);
    size_t hot = areas.hot.end - areas.hot.start;
    copies.most_copies = hot / BYTES_PER_COPY;
    copies.most_spots = hot / BYTES_PER_SPOT;
    copies.all = host_reserve((copies.most_copies + SPARE_COPIES) * sizeof *copies.all, PAGES_DENSE);
    copies.spots = host_reserve((copies.most_spots + SPARE_SPOTS) * sizeof *copies.spots, PAGES_DENSE);
    copies.count = 1;
    clear_index(FIRST_INDEX_SIZE);
    discards_init(kill_by_number);
}

/* Neighbours in the program get neighbouring places, which saves misses in the CPU's cache. */
static uint32_t *index_place(Address address, Way way)
{
    enum { NEIGHBOURHOOD = 256, BYTES_PER_PLACE = 4 };
    uint64_t group = address / NEIGHBOURHOOD + (way < WAY_INDIRECT ? 0 : way);
    size_t at = (group * 0x9e3779b97f4a7c15ULL >> 32) + address % NEIGHBOURHOOD / BYTES_PER_PLACE;
    for (;; at++) {
        uint32_t *place = &copies.index[at & (copies.index_size - 1)];
        if (!*place || (copies.all[*place].address == address && copies.all[*place].way == way))
            return place;
    }
}

static void add_to_index(uint32_t number)
{
    uint32_t *place = index_place(copies.all[number].address, copies.all[number].way);
    copies.index_used += !*place;
    *place = number;
}

Copy *copies_find(Address address, Way way)
{
    uint32_t number = *index_place(address, way);
    return number && !copies.all[number].is_dead ? &copies.all[number] : NULL;
}

Copy *copies_begin(Address address, Way way)
{
    enum { LARGEST_COPY = UINT16_MAX };
    REQUIRE(areas.hot.end - areas.hot.next > LARGEST_COPY && areas.cold.end - areas.cold.next > LARGEST_COPY);
    REQUIRE(copies.count < copies.most_copies + SPARE_COPIES);
    if (2 * copies.index_used >= copies.index_size) {
        clear_index(2 * copies.index_size);
        for (uint32_t number = 1; number < copies.count; number++)
            add_to_index(number);
    }
    uint32_t code = (uintptr_t)areas.hot.next, older = way < WAY_INDIRECT ? *index_place(address, way) : 0;
    Copy *copy = &copies.all[copies.count];
    *copy =
        (Copy){address, NULL, code, older ? copies.all[older].first : code, copies.spot_count, .way = way};
    if (older)
        emit_divert(copies_code(copy->first), copies_code(code));
    add_to_index(copies.count++);
    return copy;
}

void copies_depend_on(Address start, Address end)
{
    discards_watch(start, end, copies.count - 1);
}

void copies_add_spot(Spot spot)
{
    REQUIRE(copies.spot_count < copies.most_spots + SPARE_SPOTS);
    spot.end = areas.hot.next - copies_code(copies.all[copies.count - 1].code);
    copies.spots[copies.spot_count++] = spot;
}

static void *add_record(const void *record, size_t size, size_t alignment)
{
    uint8_t *place = (uint8_t *)VG_ROUNDUP(areas.cold.next, alignment);
    __builtin_memcpy(place, record, size);
    areas.cold.next = place + size;
    return place;
}

uint8_t *copies_add_exit(Exit exit)
{
    Area *area = areas.current;
    emit_to(&areas.cold);
    copies.last_exit = add_record(&exit, sizeof exit, _Alignof(Exit));
    uint8_t *code = emit_here();
    emit_store_32(&machine.exit, (uintptr_t)copies.last_exit);
    emit_jump(ALWAYS, direct_exit);
    emit_to(area);
    return code;
}

Exit *copies_last_exit(void)
{
    return copies.last_exit;
}

/* Aims the jump or call that was just emitted. Gives the record of its exit, if the copy is missing. */
static Exit *aim_at_copy(Address address, Way way)
{
    uint8_t *end = emit_here();
    const Copy *copy = copies_find(address, way);
    emit_aim(end, copy ? copies_code(copy->code)
                       : copies_add_exit((Exit){EXIT_MISSING, way, (uintptr_t)end, address}));
    return copy ? NULL : copies.last_exit;
}

void copies_emit_jump(unsigned condition, Address address, Way way)
{
    uint8_t *end = emit_jump(condition, emit_here());
    *(condition == ALWAYS ? &copies.last_jump : &copies.last_branch) =
        (typeof(copies.last_jump)){end, aim_at_copy(address, way)};
}

void copies_emit_call(Address address)
{
    emit_call(emit_here());
    aim_at_copy(address, WAY_CALLED);
}

bool copies_run_on(const Exit *exit)
{
    uint8_t *end = areas.hot.next, *jump = end - JUMP_SIZE;
    /* A copy needs room for the jump that it becomes when it dies. */
    if (copies.last_jump.end != end || jump - copies_code(copies.all[copies.count - 1].code) < JUMP_SIZE)
        return false;
    if (exit == copies.last_branch.exit && copies.last_branch.end == jump) {
        /* The branch was taken, so it gets the opposite condition, and goes where the jump did. */
        int32_t distance;
        __builtin_memcpy(&distance, end - sizeof distance, sizeof distance);
        jump[-JUMP_SIZE] ^= 1;
        emit_aim(jump, end + distance);
        if (copies.last_jump.exit)
            copies.last_jump.exit->code = (uintptr_t)jump;
    } else if (exit != copies.last_jump.exit) {
        return false;
    }
    areas.hot.next = jump;
    copies.last_jump.end = copies.last_branch.end = NULL;
    return true;
}

static uint32_t salt_of(const Extent *extent)
{
    uintptr_t number = (uintptr_t)table_get(&copies.salts, extent->function->id, extent->start);
    if (!number) {
        number = copies.salts.count + 1;
        REQUIRE(number < JUMP_TARGET_COUNT);
        table_put(&copies.salts, extent->function->id, extent->start, (void *)number);
    }
    return number * SALT_STRIDE % JUMP_TARGET_COUNT;
}

uint32_t copies_add_indirect_jump(Site *site, bool through_stub, bool is_return)
{
    static Site nowhere; /* no route has it, and NULL would match an empty one */
    IndirectJump jump = {site ? site : &nowhere, site && !through_stub ? salt_of(&site->extent) : 0,
                         through_stub, is_return};
    return (uintptr_t)add_record(&jump, sizeof jump, _Alignof(IndirectJump));
}

void copies_kill(Copy *copy)
{
    if (copy->is_dead)
        return;
    copy->is_dead = true;
    if (copy->way >= WAY_INDIRECT) { /* the address may be in another function by now */
        emit_divert(copies_code(copy->code), direct_jump_unknown);
        return;
    }
    /* Dead copies lead to the first, and only that one is led on. So no chain of them grows. */
    emit_divert(copies_code(copy->code), copies_code(copy->first));
    emit_divert(copies_code(copy->first), copies_add_exit((Exit){EXIT_MISSING, copy->way, 0, copy->address}));
}

const Copy *copies_locate(uintptr_t code, const Spot **spot)
{
    uint32_t low = 1, high = copies.count;
    if (code < (uintptr_t)areas.hot.start || code >= (uintptr_t)areas.hot.next)
        return NULL;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(copies.all[middle].code <= code ? &low : &high) = middle;
    }
    const Copy *copy = &copies.all[low];
    const Spot *end = &copies.spots[high < copies.count ? copy[1].spots : copies.spot_count];
    for (*spot = &copies.spots[copy->spots]; *spot < end; ++*spot)
        if (code - copy->code < (*spot)->end)
            return copy;
    return NULL;
}

bool copies_are_full(void)
{
    /* Each copy may yet need an exit when it dies. */
    return areas.hot.end - areas.hot.next < RESERVE || copies.salts.count > JUMP_TARGET_COUNT / 2 ||
           copies.count > copies.most_copies || copies.spot_count > copies.most_spots ||
           (size_t)(areas.cold.end - areas.cold.next) < RESERVE + (size_t)copies.count * EXIT_SIZE;
}

void copies_empty(void)
{
    if (copies.count == 1)
        return;
    emit_reset();
    discards_forget_copies();
    copies.count = 1;
    copies.spot_count = 0;
    copies.last_jump.end = copies.last_branch.end = NULL;
    clear_index(FIRST_INDEX_SIZE);
    table_clear(&copies.salts);
    VG_(memset)(machine_routes, 0, sizeof machine_routes);
    VG_(memset)(machine_jump_targets, 0, sizeof machine_jump_targets);
    for (Stack *stack = recorder.all_stacks; stack; stack = stack->next)
        for (Frame *frame = recorder_top(&recorder, stack); frame > stack->frames; frame--)
            frame->resume = 0;
}
