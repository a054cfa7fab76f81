/* The functions that only jemalloc or mimalloc has, with -DJEMALLOC or without. */
#include <stdlib.h>

#ifdef JEMALLOC
#include <jemalloc/jemalloc.h>

__attribute__((noinline)) void scene(void)
{
    dallocx(mallocx(10, 0), 0);
    sdallocx(rallocx(mallocx(20, MALLOCX_ALIGN(64)), 5000, 0), 5000, 0);
    void *block = mallocx(100, 0);
    if (xallocx(block, 1 << 20, 0, 0) >= 1 << 20 || xallocx(block, 104, 0, 0) < 104)
        abort();
}
#else
#include <mimalloc.h>

__attribute__((noinline)) void scene(void)
{
    mi_free(mi_zalloc(10));
    mi_free_aligned(mi_realloc_aligned(mi_malloc_aligned(20, 64), 5000, 64), 64);
    mi_heap_t *heap = mi_heap_get_default();
    mi_heap_recalloc(heap, mi_heap_mallocn(heap, 10, 10), 8, 13);
    mi_free(mi_strdup("four"));
}
#endif

int main(void)
{
    scene();
    return 0;
}
