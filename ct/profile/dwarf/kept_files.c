#include "profile/dwarf/kept_files.h"

#include <inttypes.h>

struct kept_file {
    char *identity, *path;
    struct debug_file file;
};

struct kept_files {
    guint capacity;
    GPtrArray *files; /* the most recently used is last */
};

static void free_file(gpointer pointer)
{
    struct kept_file *kept = pointer;
    debug_file_close(&kept->file);
    g_free(kept->identity);
    g_free(kept->path);
    g_free(kept);
}

struct kept_files *kept_files_new(guint capacity)
{
    struct kept_files *kept = g_new(struct kept_files, 1);
    *kept = (struct kept_files){capacity, g_ptr_array_new_with_free_func(free_file)};
    return kept;
}

void kept_files_free(struct kept_files *kept)
{
    g_ptr_array_unref(kept->files);
    g_free(kept);
}

struct debug_file *kept_files_open(struct kept_files *kept, const struct object *object,
                                   const struct debug_search *search, GError **error)
{
    g_autofree char *identity = g_strdup_printf("%s %" PRIu64 " %" PRIu64 " %s", object->build_id,
                                                object->size, object->modified, object->path);
    struct kept_file *found = NULL;
    for (guint i = 0; i < kept->files->len && !found; i++)
        if (g_str_equal(((struct kept_file *)kept->files->pdata[i])->identity, identity))
            found = g_ptr_array_steal_index(kept->files, i);
    if (!found) {
        if (kept->files->len == kept->capacity)
            g_ptr_array_remove_index(kept->files, 0);
        found = g_new(struct kept_file, 1);
        *found = (struct kept_file){g_steal_pointer(&identity), .path = g_strdup(object->path)};
        struct object lasting = *object;
        lasting.path = found->path;
        if (!debug_file_open(&found->file, &lasting, search, error)) {
            free_file(found);
            return NULL;
        }
    }
    found->file.search = search;
    g_ptr_array_add(kept->files, found);
    return &found->file;
}
