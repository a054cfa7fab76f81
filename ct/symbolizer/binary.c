#include "symbolizer/binary.h"

#include <inttypes.h>

static bool same_version(const struct stat *first, const struct stat *second)
{
    return first->st_size == second->st_size && first->st_mtim.tv_sec == second->st_mtim.tv_sec &&
           first->st_mtim.tv_nsec == second->st_mtim.tv_nsec;
}

struct binary *binary_intern(const char *path, const char *build_id, int descriptor,
                             const struct debug_search *search)
{
    static GHashTable *binaries; /* the newest version of each file */
    if (!binaries)
        binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct stat status = {0};
    fstat(descriptor, &status);
    g_autofree char *key =
        g_strdup_printf("%ju %ju %s %s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino, build_id, path);
    struct binary *binary = g_hash_table_lookup(binaries, key);
    if (binary && same_version(&binary->status, &status))
        return binary;

    binary = g_new(struct binary, 1);
    *binary =
        (struct binary){.object = {.path = g_strdup(path), .build_id = g_strdup(build_id)}, .status = status};
    binary->debug = (struct debug_file){search, .object_path = binary->object.path};
    elf_file_reopen(&binary->own, path, descriptor);
    g_hash_table_insert(binaries, g_steal_pointer(&key), binary);
    return binary;
}

bool binary_is_intact(struct binary *binary)
{
    struct stat status;
    if (binary->is_overwritten)
        return false;
    if (!binary->own.elf)
        debug_search_warn(binary->debug.search, "the symbolizer cannot keep %s open, so it has no lines",
                          binary->object.path);
    else if (fstat(binary->own.descriptor, &status) != 0 || !same_version(&binary->status, &status))
        debug_search_warn(binary->debug.search,
                          "%s has been overwritten during the run, so lines of it are missing",
                          binary->object.path);
    else
        return true;
    binary->is_overwritten = true;
    return false;
}

struct debug_file *binary_found_debug_file(struct binary *binary)
{
    if (!binary->is_found) {
        elf_file_reopen(&binary->debug.main, binary->object.path, binary->own.descriptor);
        debug_file_find(&binary->debug, &binary->object);
        binary->is_found = true;
    }
    return &binary->debug;
}

struct debug_file *binary_debug_file(struct binary *binary)
{
    debug_file_read(binary_found_debug_file(binary));
    return binary->debug.dwarf ? &binary->debug : NULL;
}
