#include "tool/code/objects.h"

#include "tool/code/symbolizer.h"
#include "pub_tool_libcfile.h"

#include <elf.h>

static struct {
    ARRAY(Object *) objects;
    ARRAY(Mapping) mappings;
    size_t last_mapping;
    ARRAY(SourceFile *) files;
    Table file_numbers; /* by text */
} known;

static Object generated_object = {.id = 1, .path = "<generated>", .generated = true, .elf.build_id = ""};
static Mapping generated_mapping = {.object = &generated_object};

/* Whether a report would take them for one file. It knows a file's time only in seconds. */
static bool look_alike(const Object *a, const Object *b)
{
    return VG_STREQ(a->path, b->path) && VG_STREQ(a->elf.build_id, b->elf.build_id) && a->size == b->size &&
           (*a->elf.build_id || a->modified == b->modified);
}

static bool same_object(const Object *a, const Object *b)
{
    return look_alike(a, b) &&
           (*a->elf.build_id || (a->nanoseconds == b->nanoseconds && a->inode == b->inode));
}

static bool add_own_symbols(Object *object, int fd, uint32_t type)
{
    ElfTable table;
    if (!elf_read_table(&table, fd, type))
        return false;
    symbols_add(&object->symbols, &object->elf, &table);
    host_release((void *)table.symbols);
    return true;
}

/* They are in a separate debug file, or compressed. */
static void add_outside_symbols(Object *object)
{
    symbolizer_begin(MESSAGE_SYMBOLS, object->id);
    struct fields answer = symbolizer_ask();
    ElfTable table;
    table.symbols = fields_bytes(&answer, &table.symbols_size);
    const char *names = fields_bytes(&answer, &table.names_size);
    table.names = memory_keep_text(names, table.names_size);
    symbols_add(&object->symbols, &object->elf, &table);
}

static Object *intern_object(Object *wanted, int fd)
{
    for (size_t i = 0; i < known.objects.count; i++) {
        Object *object = known.objects.items[i];
        if (same_object(object, wanted)) {
            elf_release(&wanted->elf);
            object->device = wanted->device; /* it may be a copy */
            object->inode = wanted->inode;
            symbolizer_add_object(object->id, object->path, object->elf.build_id, fd);
            return object;
        }
        if (look_alike(object, wanted)) /* a report must not take its lines from the new file */
            object->modified = 0;
    }
    Object *object = memory_keep(sizeof *object);
    *object = *wanted;
    object->id = generated_object.id + 1 + known.objects.count;
    object->path = memory_keep_text(wanted->path, VG_(strlen)(wanted->path));
    symbolizer_add_object(object->id, object->path, object->elf.build_id, fd);
    add_own_symbols(object, fd, SHT_DYNSYM);
    if (!add_own_symbols(object, fd, SHT_SYMTAB))
        add_outside_symbols(object);
    symbols_sort(&object->symbols);
    array_push(&known.objects, object);
    return object;
}

/* NULL unless `source` names the segment's file, and that is an ELF file. */
static Object *read_object(const NSegment *segment, const char *source)
{
    struct vg_stat status;
    if (sr_isError(VG_(stat)(source, &status)) || status.ino != segment->ino || !VKI_S_ISREG(status.mode))
        return NULL;
    Object wanted = {.path = VG_(am_get_filename)(segment),
                     .size = status.size,
                     .modified = status.mtime,
                     .nanoseconds = status.mtime_nsec,
                     .device = segment->dev,
                     .inode = segment->ino},
           *object = NULL;
    int fd = VG_(fd_open)(source, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
    if (fd < 0)
        return NULL;
    if (elf_read(&wanted.elf, fd))
        object = intern_object(&wanted, fd);
    VG_(close)(fd);
    return object;
}

/* The newest object that was read from the segment's file, or NULL. */
static Object *find_by_file(const NSegment *segment)
{
    const char *path = VG_(am_get_filename)(segment);
    for (size_t i = known.objects.count; path && i-- > 0;) {
        Object *object = known.objects.items[i];
        if (object->device == segment->dev && object->inode == segment->ino && VG_STREQ(object->path, path))
            return object;
    }
    return NULL;
}

bool objects_include_file(const NSegment *segment)
{
    return find_by_file(segment);
}

static bool is_mapped_at(const LoadSegment *load, Address bias, ULong inode)
{
    const NSegment *segment = VG_(am_find_nsegment)(load->offset + bias);
    return segment && segment->ino == inode &&
           segment->offset + (load->offset + bias - segment->start) == load->file_offset;
}

/* One page of the file can hold the code of several segments, which lld places at different distances. For a
 * segment after the right one, the object would have to begin before its real start. */
static Address find_bias(const ElfFile *elf, const NSegment *segment)
{
    uint64_t first = segment->offset, last = first + (segment->end - segment->start);
    Address bias = segment->start - first;
    bool is_found = false;
    for (const LoadSegment *load = elf->segments.items; load < elf->segments.items + elf->segments.count;
         load++) {
        Address candidate = segment->start - first + load->file_offset - load->offset;
        if (load->protection & VKI_PROT_EXEC && load->file_offset <= last &&
            first < load->file_offset + load->size &&
            (!is_found || is_mapped_at(elf->segments.items, candidate, segment->ino))) {
            bias = candidate;
            is_found = true;
        }
    }
    return bias;
}

/* `source` is a path by which to read the file, or NULL for the segment's own. */
static Mapping *add_mapping(Address address, const char *source)
{
    const NSegment *found = VG_(am_find_nsegment)(address);
    const char *path = found && found->kind & (SkFileC | SkFileV) ? VG_(am_get_filename)(found) : NULL;
    if (!path)
        return &generated_mapping;
    NSegment segment = *found; /* the core's table moves when the tool takes memory */
    Object *object = read_object(&segment, source ? source : path);
    if (!object) /* the file may have lost its name since it was mapped */
        object = find_by_file(&segment);
    array_push(&known.mappings,
               (Mapping){segment.start, segment.end + 1, object ? find_bias(&object->elf, &segment) : 0,
                         .object = object ? object : &generated_object});
    return &known.mappings.items[known.mappings.count - 1];
}

Mapping *objects_mapping(Address address)
{
    for (size_t tried = 0, i = known.last_mapping; tried < known.mappings.count; tried++, i++) {
        if (i >= known.mappings.count)
            i = 0;
        if (known.mappings.items[i].start <= address && address < known.mappings.items[i].end) {
            known.last_mapping = i;
            return &known.mappings.items[i];
        }
    }
    return add_mapping(address, NULL);
}

/* The file is opened anew, so that the symbolizer holds neither the program's locks nor its right to write.
 */
Mapping *objects_new_mapping(Address address, Int descriptor)
{
    char source[sizeof "/proc/self/fd/-2147483648"];
    VG_(sprintf)(source, "/proc/self/fd/%d", descriptor);
    return add_mapping(address, source);
}

void objects_forget(Address start, Address end)
{
    for (size_t i = known.mappings.count; i-- > 0;) {
        Mapping *mapping = &known.mappings.items[i];
        if (mapping->start < end && start < mapping->end) {
            mapping->object->was_unmapped = true;
            *mapping = known.mappings.items[--known.mappings.count];
        }
    }
}

Object *objects_generated(void)
{
    return &generated_object;
}

size_t objects_count(void)
{
    return known.objects.count;
}

Object *objects_by_index(size_t index)
{
    return known.objects.items[index];
}

bool objects_is_at_its_path(const Object *object)
{
    struct vg_stat status;
    return !sr_isError(VG_(stat)(object->path, &status)) && status.ino == object->inode;
}

bool objects_bias(const Object *object, Address near, Address *bias)
{
    bool found = object->generated;
    *bias = 0;
    for (size_t i = 0; i < known.mappings.count; i++) {
        const Mapping *mapping = &known.mappings.items[i];
        if (mapping->object == object && (!found || (mapping->start <= near && near < mapping->end))) {
            *bias = mapping->bias;
            found = true;
        }
    }
    return found;
}

uint32_t objects_intern_file(const char *path)
{
    uint64_t hash = table_hash_text(path), collisions = 0;
    uintptr_t file;
    while ((file = (uintptr_t)table_get(&known.file_numbers, hash, collisions)) &&
           !VG_STREQ(objects_source_file(file)->path, path))
        collisions++;
    if (!file) {
        SourceFile *record = memory_keep(sizeof *record);
        record->path = memory_keep_text(path, VG_(strlen)(path));
        array_push(&known.files, record);
        file = known.files.count;
        table_put(&known.file_numbers, hash, collisions, (void *)file);
    }
    return file;
}

SourceFile *objects_source_file(uint32_t file)
{
    return known.files.items[file - 1];
}
