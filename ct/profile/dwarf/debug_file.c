/* A candidate counts only if its build-id is the recorded one. Without a build-id, the object must have its
 * recorded size and time, and its debug file the checksum that the debug link gives. */
#include "profile/dwarf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

static const struct debug_file closed = {.descriptor = -1};

void debug_file_close(struct debug_file *file)
{
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    *file = closed;
}

/* A profile can name any path, so opening must not wait on a pipe. */
static bool open_elf(struct debug_file *file, const char *path, struct stat *status)
{
    *file = (struct debug_file){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file->descriptor < 0 || fstat(file->descriptor, status) != 0)
        return false;
    elf_version(EV_CURRENT);
    if (S_ISREG(status->st_mode))
        file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    return true;
}

static bool has_build_id(Elf *elf, const char *wanted)
{
    const unsigned char *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, (const void **)&bytes);
    g_autoptr(GString) text = g_string_new("");
    for (ssize_t index = 0; index < size; index++)
        g_string_append_printf(text, "%02x", bytes[index]);
    return g_ascii_strcasecmp(text->str, wanted) == 0;
}

static bool has_checksum(Elf *elf, uint32_t wanted)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == wanted;
}

/* libdw inflates every debug section that has contents. Those that say where variables live are large, and
 * not needed. */
static bool begin_dwarf(struct debug_file *file)
{
    size_t names;
    bool has_units = false;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;
        if (!name || header.sh_type == SHT_NOBITS)
            continue;
        has_units |= g_str_has_suffix(name, "debug_info");
        if (strstr(name, "debug_loc") || strstr(name, "debug_mac") || strstr(name, "debug_pub")) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
    file->dwarf = has_units ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    return file->dwarf;
}

static bool open_object(struct debug_file *file, const struct object *object, GError **error)
{
    struct stat status;
    if (!open_elf(file, object->path, &status))
        g_set_error(error, PROFILE_ERROR, 0, "cannot read %s (%s)", object->path, g_strerror(errno));
    else if (*object->build_id
                 ? !file->elf || !has_build_id(file->elf, object->build_id)
                 : (uint64_t)status.st_size != object->size || (uint64_t)status.st_mtime != object->modified)
        g_set_error(error, PROFILE_ERROR, 0, "%s has changed since it was profiled", object->path);
    else
        return true;
    debug_file_close(file);
    return false;
}

bool debug_file_is_current(const struct object *object, GError **error)
{
    struct debug_file file;
    bool is_current = open_object(&file, object, error);
    debug_file_close(&file);
    return is_current;
}

static GPtrArray *list_candidates(const struct object *object, const char *link, char *const *folders)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *home = g_path_get_dirname(object->path), *name = g_path_get_basename(object->path);
    const char *id = object->build_id;
    g_autofree char *by_id = strlen(id) > 2 ? g_strdup_printf(".build-id/%.2s/%s.debug", id, id + 2) : NULL;
    for (; folders && *folders; folders++) {
        if (by_id) {
            g_ptr_array_add(paths, g_build_filename(*folders, by_id, NULL));
            g_ptr_array_add(paths, g_build_filename(*folders, name, NULL));
            g_ptr_array_add(paths, g_strconcat(*folders, "/", name, ".debug", NULL));
        }
        if (link)
            g_ptr_array_add(paths, g_build_filename(*folders, link, NULL));
    }
    if (by_id)
        g_ptr_array_add(paths, g_build_filename(SYSTEM_FOLDER, by_id, NULL));
    if (link) {
        g_ptr_array_add(paths, g_build_filename(home, link, NULL));
        g_ptr_array_add(paths, g_build_filename(home, ".debug", link, NULL));
        g_ptr_array_add(paths, g_build_filename(SYSTEM_FOLDER, home, link, NULL));
    }
    return paths;
}

bool debug_file_open(struct debug_file *file, const struct object *object, char *const *folders,
                     GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (open_object(file, object, &failure) && file->elf && begin_dwarf(file))
        return true;
    GElf_Word checksum = 0;
    const char *link = file->elf ? dwelf_elf_gnu_debuglink(file->elf, &checksum) : NULL;
    g_autoptr(GPtrArray) paths = list_candidates(object, link, folders);
    debug_file_close(file);

    for (guint index = 0; index < paths->len; index++) {
        struct stat status;
        if (open_elf(file, paths->pdata[index], &status) && file->elf &&
            (*object->build_id ? has_build_id(file->elf, object->build_id)
                               : has_checksum(file->elf, checksum)) &&
            begin_dwarf(file))
            return true;
        debug_file_close(file);
    }
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
