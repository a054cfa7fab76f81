/* A candidate counts only if its build-id is the recorded one. Without a build-id, the object must have its
 * recorded size and time, and its debug file the checksum that the debug link gives. */
#include "profile/dwarf/debug_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "profile/dwarf/debuginfod.h"

void debug_file_close(struct debug_file *file)
{
    g_clear_pointer(&file->lines, line_tables_free);
    g_clear_pointer(&file->units, units_free);
    g_clear_pointer(&file->dwarf, dwarf_end);
    g_clear_pointer(&file->shared_dwarf, dwarf_end);
    elf_file_close(&file->main);
    elf_file_close(&file->shared);
}

static bool open_object(struct elf_file *file, const struct object *object, GError **error)
{
    struct stat status;
    if (!elf_file_open(file, object->path) || fstat(file->descriptor, &status) != 0)
        g_set_error(error, PROFILE_ERROR, 0, "cannot read %s (%s)", object->path, g_strerror(errno));
    else if (*object->build_id
                 ? !elf_file_has_build_id(file, object->build_id)
                 : (uint64_t)status.st_size != object->size || (uint64_t)status.st_mtime != object->modified)
        g_set_error(error, PROFILE_ERROR, 0, "%s has changed since it was profiled", object->path);
    else
        return true;
    elf_file_close(file);
    return false;
}

bool debug_file_is_current(const struct object *object, GError **error)
{
    struct elf_file file;
    bool is_current = open_object(&file, object, error);
    elf_file_close(&file);
    return is_current;
}

static bool has_section(const struct elf_file *file, const char *name)
{
    struct elf_section section;
    return elf_file_find_section(file, name, &section);
}

static bool has_dwarf(const struct elf_file *file)
{
    return has_section(file, ".debug_info");
}

static bool has_checksum(const struct elf_file *file, uint32_t wanted)
{
    size_t size;
    const char *bytes = file->elf ? elf_rawfile(file->elf, &size) : NULL;
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == wanted;
}

/* What is being looked for. */
struct wanted {
    const char *build_id; /* or empty, and then the checksum counts */
    GElf_Word checksum;
    const char *mismatched; /* a path at which there was a file for another build, or NULL */
};

/* Opens the path as `best` if it is the wanted file, and has more than `best` does. */
static void consider(struct elf_file *best, struct wanted *wanted, const char *path)
{
    struct elf_file file;
    if (!path || !elf_file_open(&file, path))
        return;
    if (*wanted->build_id ? !elf_file_has_build_id(&file, wanted->build_id)
                          : !has_checksum(&file, wanted->checksum)) {
        /* debuginfod's cache has an empty file where the servers had none. */
        wanted->mismatched = elf_kind(file.elf) == ELF_K_ELF ? path : wanted->mismatched;
    } else if (!best->path || has_dwarf(&file) ||
               (has_section(&file, ".symtab") && !has_section(best, ".symtab"))) {
        elf_file_close(best);
        *best = file;
        return;
    }
    elf_file_close(&file);
}

static void find_separate(struct debug_file *file, const struct object *object)
{
    struct wanted wanted = {.build_id = object->build_id};
    const char *link = file->main.elf ? dwelf_elf_gnu_debuglink(file->main.elf, &wanted.checksum) : NULL;
    g_autoptr(GPtrArray) paths = debug_search_separate_paths(file->search, object, link);
    for (guint index = 0; index < paths->len && !has_dwarf(&file->main); index++)
        consider(&file->main, &wanted, paths->pdata[index]);
    if (has_dwarf(&file->main))
        return;
    if (wanted.mismatched && strcmp(wanted.mismatched, object->path) != 0)
        debug_search_warn(file->search, "%s is not used, since it is for another build of %s",
                          wanted.mismatched, object->path);
    g_autofree char *downloaded = debuginfod_download(file->search, object->build_id, object->path);
    consider(&file->main, &wanted, downloaded);
}

void debug_file_find(struct debug_file *file, const struct object *object)
{
    if (!has_dwarf(&file->main))
        find_separate(file, object);
}

static bool is_needed(const struct debug_search *search, const char *name)
{
    static const char *const unused[] = {"debug_mac", "debug_pub", "debug_gnu_pub", "debug_aranges"};
    for (size_t index = 0; index < G_N_ELEMENTS(unused); index++)
        if (strstr(name, unused[index]))
            return false;
    return search->with_locations || !strstr(name, "debug_loc");
}

static bool expand(const struct debug_search *search, struct elf_file *file, struct elf_section *section)
{
    const char *fault = elf_file_expand(file, section);
    if (fault)
        debug_search_warn(search, "cannot read the debug information of %s: its %s %s", file->path,
                          section->name, fault);
    return !fault;
}

/* libdw would expand every debug section that has contents, and silently skip those that it cannot. */
static Dwarf *begin_dwarf(const struct debug_search *search, struct elf_file *file)
{
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);) {
        if (!is_needed(search, section.name)) {
            elf_file_hide(&section);
            continue;
        }
        if (g_str_has_prefix(section.name, ".debug_") && !expand(search, file, &section))
            return NULL;
    }
    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!dwarf)
        debug_search_warn(search, "cannot read the debug information of %s: %s", file->path,
                          dwarf_errmsg(-1));
    return dwarf;
}

static void open_shared(struct debug_file *file)
{
    const char *link;
    const void *bytes;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &link, &bytes);
    if (size <= 0)
        return;
    g_autofree char *build_id = elf_file_hexadecimal(bytes, size);
    struct wanted wanted = {.build_id = build_id};
    g_autoptr(GPtrArray) paths = debug_search_shared_paths(file->search, file->main.path, link, build_id);
    for (guint index = 0; index < paths->len && !file->shared.path; index++)
        consider(&file->shared, &wanted, paths->pdata[index]);
    g_autofree char *downloaded =
        file->shared.path ? NULL : debuginfod_download(file->search, build_id, link);
    consider(&file->shared, &wanted, downloaded);
    if (!file->shared.path)
        debug_search_warn(file->search,
                          "cannot find %s, which dwz made, so some names and paths of %s are missing", link,
                          file->object_path);
    else if ((file->shared_dwarf = begin_dwarf(file->search, &file->shared)))
        dwarf_setalt(file->dwarf, file->shared_dwarf);
}

void debug_file_read(struct debug_file *file)
{
    if (file->has_tried_dwarf)
        return;
    file->has_tried_dwarf = true;
    if (!has_dwarf(&file->main) || !(file->dwarf = begin_dwarf(file->search, &file->main)))
        return;
    open_shared(file);
    if (has_section(&file->main, ".debug_sup") && !dwarf_getalt(file->dwarf))
        debug_search_warn(file->search,
                          "this libdw cannot follow the .debug_sup of %s, so some names are missing",
                          file->main.path);
    file->units = units_new(file->dwarf, &file->main);
}

bool debug_file_has_lines(struct debug_file *file)
{
    struct elf_section section;
    if (!file->has_tried_lines && elf_file_find_section(&file->main, ".debug_line", &section) &&
        expand(file->search, &file->main, &section))
        file->lines = line_tables_new(&file->main, &section);
    file->has_tried_lines = true;
    return file->lines;
}

struct source_line debug_file_line(struct debug_file *file, uint64_t offset)
{
    bool lacks_folder = false;
    struct source_line line = {0};
    if (debug_file_has_lines(file))
        line = line_tables_find(file->lines, offset, &lacks_folder);
    if (lacks_folder)
        debug_file_read(file);
    Dwarf_Die *unit = lacks_folder && file->units ? units_find(file->units, offset) : NULL;
    if (unit)
        line.path = units_path(file->units, unit, line.path);
    return line;
}

bool debug_file_open(struct debug_file *file, const struct object *object, const struct debug_search *search,
                     GError **error)
{
    g_autoptr(GError) failure = NULL;
    *file = (struct debug_file){search, .object_path = object->path};
    open_object(&file->main, object, &failure);
    debug_file_find(file, object);
    debug_file_read(file);
    if (file->dwarf || !failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool debug_file_entries(struct debug_file *file, Dwarf_Die *unit, Dwarf_Die *entries)
{
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0)
        return false;
    *entries = type == DW_UT_skeleton ? split : *unit;
    if (entries->addr || file->has_warned_of_split)
        return entries->addr;
    file->has_warned_of_split = true;
    g_autofree char *package = g_strconcat(file->object_path, ".dwp", NULL);
    if (access(package, F_OK) == 0)
        debug_search_warn(file->search,
                          "libdw %s cannot read the DWARF package %s (that needs 0.191), so some inlined "
                          "functions are not shown",
                          dwfl_version(NULL), package);
    else
        debug_search_warn(file->search,
                          "a .dwo file of %s is missing, so some inlined functions are not shown",
                          file->object_path);
    return false;
}

void debug_file_warn_of_damage(struct debug_file *file)
{
    const char *failure = file->units ? units_failure(file->units) : NULL;
    if (file->lines && line_tables_are_damaged(file->lines))
        failure = "its .debug_line is damaged, or newer than DWARF 5";
    if (!failure || file->has_warned_of_damage)
        return;
    file->has_warned_of_damage = true;
    debug_search_warn(
        file->search,
        "cannot read all of the debug information of %s (%s), so some lines or inlined functions are missing",
        file->main.path, failure);
}
