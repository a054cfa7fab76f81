/* tcmalloc needs no rows, since each of its tc_ functions is an alias of a standard one. */
#include "tool/heap/allocators.h"

typedef struct {
    const char *names; /* each ends with a space */
    Allocator allocator;
} Row;

/* With no prefix, or that of glibc, musl, jemalloc or mimalloc. */
static const Row standard[] = {
    {"malloc ", {ALLOCATOR_RETURNS, .size = 1, .is_malloc = true}},
    {"valloc pvalloc mallocx tc_malloc_skip_new_handler ", {ALLOCATOR_RETURNS, .size = 1}},
    {"calloc ", {ALLOCATOR_RETURNS, .count = 1, .size = 2}},
    {"memalign aligned_alloc ", {ALLOCATOR_RETURNS, .size = 2}},
    {"posix_memalign ", {ALLOCATOR_STORES, .size = 3}},
    {"realloc reallocf rallocx ", {ALLOCATOR_RETURNS, .block = 1, .size = 2}},
    {"reallocarray ", {ALLOCATOR_RETURNS, .block = 1, .count = 2, .size = 3}},
    {"xallocx ", {ALLOCATOR_IN_PLACE, .block = 1, .size = 2}},
    {"free cfree free_sized free_aligned_sized dallocx sdallocx ", {ALLOCATOR_FREES, .block = 1}},
    {0},
};

/* After "mi_", or after "mi_heap_", which adds a first argument. */
static const Row mimalloc[] = {
    {"zalloc malloc_small zalloc_small malloc_aligned zalloc_aligned malloc_aligned_at zalloc_aligned_at "
     "new new_nothrow new_aligned new_aligned_nothrow alloc_new ",
     {ALLOCATOR_RETURNS, .size = 1}},
    {"mallocn calloc_aligned calloc_aligned_at new_n alloc_new_n ",
     {ALLOCATOR_RETURNS, .count = 1, .size = 2}},
    {"rezalloc realloc_aligned rezalloc_aligned realloc_aligned_at rezalloc_aligned_at new_realloc ",
     {ALLOCATOR_RETURNS, .block = 1, .size = 2}},
    {"reallocn recalloc recalloc_aligned recalloc_aligned_at new_reallocn ",
     {ALLOCATOR_RETURNS, .block = 1, .count = 2, .size = 3}},
    {"strdup strndup ", {ALLOCATOR_COPIES_TEXT, .size = 0}},
    {"free_size free_aligned free_size_aligned ", {ALLOCATOR_FREES, .block = 1}},
    {0},
};

static const Row rust[] = {
    {"__rust_alloc __rust_alloc_zeroed ", {ALLOCATOR_RETURNS, .size = 1, .is_replaceable = true}},
    {"__rust_realloc ", {ALLOCATOR_RETURNS, .block = 1, .size = 4}},
    {"__rust_dealloc ", {ALLOCATOR_FREES, .block = 1, .is_replaceable = true}},
    {0},
};

/* Moves past the prefix, if it is there. */
static bool skip(const char **text, const char *prefix)
{
    size_t length = VG_(strlen)(prefix);
    bool found = VG_STREQN(length, *text, prefix);
    *text += found ? length : 0;
    return found;
}

/* LLVM adds a number to a function that it shares between modules. Any other suffix marks a clone, whose
 * arguments may have changed. */
static bool is_end(const char *rest)
{
    return !*rest || *rest == '@' || skip(&rest, ".llvm.");
}

static bool find_row(const Row *row, const char *symbol, Allocator *allocator)
{
    for (; row->names; row++) {
        for (const char *name = row->names; *name;) {
            size_t length = VG_(strchr)(name, ' ') - name;
            if (*name == *symbol && VG_STREQN(length, name, symbol) && is_end(symbol + length)) {
                *allocator = row->allocator;
                return true;
            }
            name += length + 1;
        }
    }
    return false;
}

/* The forms of `new` and `delete` that the standard lets a program replace. Placement forms are not among
 * them, and allocate nothing. */
static bool find_operator(const char *symbol, Allocator *allocator)
{
    const char *size_type = sizeof(size_t) == 8 ? "m" : "j";
    if (skip(&symbol, "nw") || skip(&symbol, "na"))
        *allocator = (Allocator){ALLOCATOR_RETURNS, .size = 1, .is_replaceable = true};
    else if (skip(&symbol, "dlPv") || skip(&symbol, "daPv"))
        *allocator = (Allocator){ALLOCATOR_FREES, .block = 1, .is_replaceable = true};
    else
        return false;
    skip(&symbol, size_type);
    skip(&symbol, "St11align_val_t");
    skip(&symbol, "RKSt9nothrow_t");
    skip(&symbol, "12__hot_cold_t");
    return is_end(symbol);
}

/* Newer compilers mangle these names: `_RNvCs..._7___rustc12___rust_alloc`. */
static const char *plain_rust_name(const char *symbol)
{
    const char *name = skip(&symbol, "NvC") ? VG_(strstr)(symbol, "7___rustc") : NULL;
    if (!name || !skip(&name, "7___rustc"))
        return "";
    while (VG_(isdigit)(*name))
        name++;
    return name + (*name == '_');
}

static bool find_mimalloc(const char *symbol, Allocator *allocator)
{
    bool takes_heap = skip(&symbol, "heap_");
    if (takes_heap && skip(&symbol, "new")) /* makes a heap, not a block */
        return false;
    if (!find_row(standard, symbol, allocator) && !find_row(mimalloc, symbol, allocator))
        return false;
    allocator->block += takes_heap && allocator->block;
    allocator->size += takes_heap && allocator->size;
    allocator->count += takes_heap && allocator->count;
    allocator->is_malloc = false;
    return true;
}

bool allocators_find(const char *symbol, Allocator *allocator)
{
    if (skip(&symbol, "_Z"))
        return find_operator(symbol, allocator);
    if (skip(&symbol, "_R"))
        return find_row(rust, plain_rust_name(symbol), allocator);
    if (skip(&symbol, "mi_"))
        return find_mimalloc(symbol, allocator);
    bool has_prefix = skip(&symbol, "__libc_") || skip(&symbol, "je_") || skip(&symbol, "_rjem_");
    return find_row(standard, symbol, allocator) || (!has_prefix && find_row(rust, symbol, allocator));
}
