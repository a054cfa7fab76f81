/* How well each cache line is used between its loading and its eviction, for --cacheuse.
 *
 * Each cached line counts its accesses, and notes which of its 32 equal pieces they touched. When it
 * leaves the cache, few accesses and untouched bytes each become a cost. That cost goes to its *loader*, the
 * access that brought it in. The caches are those of a Hierarchy, driven from here instead: its hints stay
 * unused, and its last level gets stamps so that lines keep their ways. */
#ifndef MODEL_LINE_USE_H
#define MODEL_LINE_USE_H

#include "model/simulate/hierarchy.h"

typedef struct {
    struct Probe *probe;
    struct Edge *stub_edge;
    uint32_t context; /* 0 if nobody pays */
} Loader;

typedef struct {
    Loader loader;
    uint32_t accesses, touched;
    uint32_t last_way; /* in the first level, where the line was in the last level when it was loaded */
} Use;

enum { LEVEL_FIRST, LEVEL_LAST, LEVELS };

typedef struct {
    Hierarchy *hierarchy;
    Use *uses[LEVELS];        /* by way */
    uint32_t *filled[LEVELS]; /* the ways that hold a line, since most of a large cache may never be used */
    size_t filled_count[LEVELS];
    /* `access_cost` is 1000 divided by the accesses, and `spatial_loss` the bytes that none touched. */
    void (*judge)(void *owner, const Loader *loader, int level, uint32_t access_cost, uint32_t spatial_loss);
    void *owner;
} LineUse;

/* The other members are set beforehand. */
void line_use_init(LineUse *use, Hierarchy *hierarchy);

Outcome line_use_access(LineUse *use, AccessKind kind, uint64_t address, uint32_t size, const Loader *loader);

/* Judges the lines that are still cached as if they left now. They stay, and nobody pays for them again. */
void line_use_settle(LineUse *use);
/* Settles, and forgets the lines: for when the hierarchy is emptied. */
void line_use_clear(LineUse *use);

/* Replaces the context of every loader that has one by what `change` gives for it. */
void line_use_map_contexts(LineUse *use, uint32_t (*change)(uint32_t context, const void *data),
                           const void *data);

#endif
