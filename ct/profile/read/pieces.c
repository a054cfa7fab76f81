/* The joined function takes the file and line of its *home*: the piece in a .c or .cc file, or else the
 * costliest piece. */
#include "profile/read/pieces.h"

struct name {
    const char *text; /* the key */
    uint32_t home, units;
};

/* Whether a compiler is run on such a file, as it is not on a header. */
static bool is_unit(const char *path)
{
    static const char *const extensions[] = {".c", ".cc", ".cpp", ".cxx", ".c++", ".C", NULL};
    const char *extension = strrchr(path, '.');
    return extension && g_strv_contains(extensions, extension);
}

static void find_homes(const struct profile *profile, struct rows *names)
{
    g_autofree uint64_t *costs = rows_allocate(profile->functions.end, sizeof *costs);
    for (uint32_t id = 1; id < profile->flat_costs.end; id++) {
        const struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        costs[cost->function] += cost->costs[0];
    }
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        struct name *name = rows_get(names, &function->name);
        bool is_in_unit = is_unit(profile_file(profile, function->file));
        name->units += is_in_unit;
        if (is_in_unit || (!name->units && (!name->home || costs[id] > costs[name->home])))
            name->home = id;
    }
}

void pieces_join(struct profile *profile)
{
    g_assert(!profile->has_paths && profile->edges.end == 1);
    struct rows names, joined;
    rows_init(&names, sizeof(struct name), sizeof(const char *));
    find_homes(profile, &names);

    rows_init(&joined, profile->functions.row_size, profile->functions.key_size);
    *(struct function *)rows_at(&joined, 0) = *profile_function(profile, 0);
    g_autofree uint32_t *new_ids = rows_allocate(profile->functions.end, sizeof *new_ids);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct name *name = rows_get(&names, &profile_function(profile, id)->name);
        const struct function *home = profile_function(profile, name->units > 1 ? id : name->home);
        new_ids[id] = rows_intern(&joined, home);
        *(struct function *)rows_at(&joined, new_ids[id]) = *home;
    }
    for (uint32_t id = 1; id < profile->flat_costs.end; id++) {
        struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        cost->function = new_ids[cost->function];
    }
    rows_clear(&names);
    rows_clear(&profile->functions);
    profile->functions = joined;
}
