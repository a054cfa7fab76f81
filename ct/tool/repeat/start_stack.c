#include "tool/repeat/start_stack.h"

#include "tool/repeat/random.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"

enum { AT_IGNORE = 1, AT_PLATFORM = 15, AT_RANDOM = 25, AT_EXECFN = 31, AT_SYSINFO_EHDR = 33 };
enum { RANDOM_BYTES = 16 };

/* From its top, the stack has three parts of fixed sizes: the old contents, which the core still points into,
 * then the new strings, and then the new vectors. All three double until the contents fit. */
enum { VECTOR_ROOM = 32 * 1024, STRING_ROOM = 224 * 1024, OLD_ROOM = VECTOR_ROOM + STRING_ROOM };

/* What a string function costs depends on where the string starts within this many bytes. */
enum { STRING_ALIGNMENT = 128 };

/* The stack starts with argc, the arguments, the environment, and the auxiliary vector of pairs. */
typedef struct {
    UWord *words;
    size_t environment, auxiliary, count; /* the first two are where those parts start */
} Vectors;

/* Lays strings out one after the other. */
typedef struct {
    Addr next;
    bool copies; /* if not, it only measures */
} Layout;

static StackBounds bounds;

static void place_bytes(Layout *layout, UWord *pointer, SizeT size, SizeT alignment)
{
    layout->next = VG_ROUNDUP(layout->next, alignment);
    if (layout->copies)
        *pointer = (UWord)VG_(memcpy)((void *)layout->next, (const void *)*pointer, size);
    layout->next += size;
}

static void place_text(Layout *layout, UWord *pointer, SizeT alignment)
{
    place_bytes(layout, pointer, VG_(strlen)((const char *)*pointer) + 1, alignment);
}

/* The program's path may name its folder, so what follows it starts on a new page. Returns the end. */
static Addr place_strings(Vectors vectors, Layout layout)
{
    UWord *words = vectors.words;
    for (size_t i = vectors.auxiliary; words[i]; i += 2) {
        if (words[i] == AT_RANDOM)
            place_bytes(&layout, &words[i + 1], RANDOM_BYTES, VKI_PAGE_SIZE);
        else if (words[i] == AT_PLATFORM || words[i] == AT_EXECFN)
            place_text(&layout, &words[i + 1], VKI_PAGE_SIZE);
    }
    for (size_t i = 1; words[i]; i++)
        place_text(&layout, &words[i], i <= 2 ? VKI_PAGE_SIZE : 1);
    for (size_t i = vectors.environment; words[i]; i++)
        place_text(&layout, &words[i], i == vectors.environment ? VKI_PAGE_SIZE : STRING_ALIGNMENT);
    return layout.next;
}

static Vectors find_vectors(UWord *words)
{
    Vectors vectors = {words, .environment = words[0] + 2};
    for (vectors.auxiliary = vectors.environment; words[vectors.auxiliary++];)
        ;
    for (vectors.count = vectors.auxiliary + 2; words[vectors.count - 2];)
        vectors.count += 2;
    return vectors;
}

StackBounds start_stack_bounds(void)
{
    return bounds;
}

void start_stack_rebuild(ThreadId tid)
{
    bounds.end = VG_(thread_get_stack_max)(tid) + 1;
    bounds.start = bounds.end - VG_(thread_get_stack_size)(tid);
    Vectors vectors = find_vectors((UWord *)VG_(get_SP)(tid));
    for (UWord *pair = vectors.words + vectors.auxiliary; *pair; pair += 2) {
        if (pair[0] == AT_RANDOM)
            random_fill((void *)pair[1], RANDOM_BYTES);
        if (pair[0] == AT_SYSINFO_EHDR) /* the kernel's vDSO would tell the real time */
            pair[0] = AT_IGNORE;
    }

    SizeT vector_size = vectors.count * sizeof(UWord), string_size = place_strings(vectors, (Layout){0});
    SizeT scale = 1;
    while (vector_size > scale * VECTOR_ROOM || string_size > scale * STRING_ROOM)
        scale *= 2;
    Addr strings = bounds.end - scale * (OLD_ROOM + STRING_ROOM), sp = strings - scale * VECTOR_ROOM;
    if (bounds.end - sp > (bounds.end - bounds.start) / 2 || !VG_(extend_stack)(tid, sp - VKI_PAGE_SIZE)) {
        core_warn("the stack is too small to give the program the same addresses with any environment; a "
                  "larger --main-stacksize does");
        return;
    }
    vectors.words = VG_(memcpy)((void *)sp, vectors.words, vector_size);
    place_strings(vectors, (Layout){strings, .copies = true});
    VG_(set_shadow_regs_area)(tid, 0, offsetof(Guest, registers.ARCH_SP), sizeof sp, (const UChar *)&sp);
}
