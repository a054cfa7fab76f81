/* libelf can expand sections by itself, but knows zstd only from release 0.189, and its zlib needs as long
 * for the C library's debug file as all the rest of a short run. So libdeflate and libzstd do that here,
 * where configure has found them. */
#include "config.h"

#include "profile/dwarf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif
#ifdef HAVE_LIBZSTD
#include <zstd.h>
#endif

enum { COMPRESSED_WITH_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older headers lack */

static bool begin(struct elf_file *file, const char *path, int descriptor)
{
    struct stat status;
    *file = (struct elf_file){0};
    if (descriptor < 0)
        return false;
    *file = (struct elf_file){g_strdup(path), descriptor, NULL, g_ptr_array_new_with_free_func(g_free)};
    elf_version(EV_CURRENT);
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        file->elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    return true;
}

/* A profile can name any path, so opening must not wait on a pipe. */
bool elf_file_open(struct elf_file *file, const char *path)
{
    return begin(file, path, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

bool elf_file_reopen(struct elf_file *file, const char *path, int descriptor)
{
    return begin(file, path, fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

void elf_file_close(struct elf_file *file)
{
    if (!file->path)
        return;
    elf_end(file->elf);
    close(file->descriptor);
    g_ptr_array_unref(file->buffers);
    g_free(file->path);
    *file = (struct elf_file){0};
}

char *elf_file_hexadecimal(const void *bytes, ssize_t size)
{
    GString *text = g_string_new("");
    for (ssize_t index = 0; index < size; index++)
        g_string_append_printf(text, "%02x", ((const unsigned char *)bytes)[index]);
    return g_string_free(text, false);
}

bool elf_file_has_build_id(const struct elf_file *file, const char *wanted)
{
    const void *bytes = NULL;
    ssize_t size = file->elf ? dwelf_elf_gnu_build_id(file->elf, &bytes) : 0;
    g_autofree char *own = elf_file_hexadecimal(bytes, size);
    return g_ascii_strcasecmp(own, wanted) == 0;
}

bool elf_file_next_section(const struct elf_file *file, struct elf_section *section)
{
    size_t names;
    if (!file->elf || elf_getshdrstrndx(file->elf, &names) != 0)
        return false;
    while ((section->handle = elf_nextscn(file->elf, section->handle)))
        if (gelf_getshdr(section->handle, &section->header) && section->header.sh_type != SHT_NOBITS &&
            (section->name = elf_strptr(file->elf, names, section->header.sh_name)))
            return true;
    return false;
}

static bool is_named_compressed(const struct elf_section *section)
{
    return g_str_has_prefix(section->name, ".zdebug_");
}

bool elf_file_find_section(const struct elf_file *file, const char *name, struct elf_section *section)
{
    for (*section = (struct elf_section){0}; elf_file_next_section(file, section);)
        if (strcmp(section->name, name) == 0 ||
            (is_named_compressed(section) && strcmp(section->name + 2, name + 1) == 0))
            return true;
    return false;
}

/* Maps the whole pages of a section anew, which frees them. The rest of the file stays, since its table of
 * sections has been written to. A section that has been expanded is no longer in the file's pages. */
static void let_go_of(const struct elf_file *file, const struct elf_section *section)
{
    size_t size, page = sysconf(_SC_PAGESIZE);
    char *start = elf_rawfile(file->elf, &size);
    const Elf_Data *data = elf_rawdata(section->handle, NULL);
    uint64_t first = (section->header.sh_offset + page - 1) / page * page;
    uint64_t end = MIN(section->header.sh_offset + section->header.sh_size, size) / page * page;
    if (start && data && data->d_buf == start + section->header.sh_offset && first < end)
        (void)mmap(start + first, end - first, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                   file->descriptor, (off_t)first);
}

void elf_file_let_go(const struct elf_file *file)
{
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);)
        if (g_str_has_prefix(section.name, ".debug_") || section.header.sh_type == SHT_SYMTAB)
            let_go_of(file, &section);
}

/* Fills all of `out`, or fails. */
typedef bool expander(const void *in, size_t in_size, void *out, size_t out_size);

#ifdef HAVE_LIBDEFLATE
static bool expand_zlib(const void *in, size_t in_size, void *out, size_t out_size)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool is_whole = state && libdeflate_zlib_decompress(state, in, in_size, out, out_size, NULL) == 0;
    libdeflate_free_decompressor(state);
    return is_whole;
}
#endif

#ifdef HAVE_LIBZSTD
static bool expand_zstd(const void *in, size_t in_size, void *out, size_t out_size)
{
    return ZSTD_decompress(out, out_size, in, in_size) == out_size;
}
#endif

static expander *const expanders[COMPRESSED_WITH_ZSTD + 1] = {
    NULL,
#ifdef HAVE_LIBDEFLATE
    [ELFCOMPRESS_ZLIB] = expand_zlib,
#endif
#ifdef HAVE_LIBZSTD
    [COMPRESSED_WITH_ZSTD] = expand_zstd,
#endif
};

static bool expand_with(struct elf_file *file, struct elf_section *section, expander *expand, size_t size)
{
    size_t header_size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    Elf_Data *raw = elf_rawdata(section->handle, NULL), *translated = elf_getdata(section->handle, NULL);
    void *bytes = g_try_malloc(MAX(size, 1));
    g_ptr_array_add(file->buffers, bytes);
    if (!raw || !translated || !bytes || raw->d_size < header_size ||
        !expand((const char *)raw->d_buf + header_size, raw->d_size - header_size, bytes, size))
        return false;
    let_go_of(file, section);
    /* Which of the two libdw reads depends on its release. */
    *raw = *translated = (Elf_Data){bytes, ELF_T_BYTE, EV_CURRENT, size, .d_align = 1};
    section->header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section->handle, &section->header);
}

const char *elf_file_expand(struct elf_file *file, struct elf_section *section)
{
    GElf_Chdr header;
    /* This fails harmlessly if it has been done before. Damage shows later, when the contents are read. */
    if (is_named_compressed(section))
        elf_compress_gnu(section->handle, 0, 0);
    if (!(section->header.sh_flags & SHF_COMPRESSED))
        return NULL;
    if (!gelf_getchdr(section->handle, &header))
        return "is damaged";
    expander *expand = header.ch_type < G_N_ELEMENTS(expanders) ? expanders[header.ch_type] : NULL;
    if (expand ? expand_with(file, section, expand, header.ch_size)
               : elf_compress(section->handle, 0, 0) >= 0)
        return NULL;
    if (expand || header.ch_type == ELFCOMPRESS_ZLIB)
        return "is damaged";
    return header.ch_type == COMPRESSED_WITH_ZSTD
               ? "is compressed with zstd, which needs elfutils 0.189 or a ctrace that was built with libzstd"
               : "is compressed in an unknown format";
}

void elf_file_hide(struct elf_section *section)
{
    section->header.sh_type = SHT_NOBITS;
    gelf_update_shdr(section->handle, &section->header);
}
