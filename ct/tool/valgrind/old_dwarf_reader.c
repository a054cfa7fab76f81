/* Keeps a core older than 3.20 from ending the run when it reads the line numbers of DWARF 5.
 *
 * Such a core loses its place at the indexed forms that clang puts in a unit's first entry. It needs none of
 * their values, so it is shown a copy of .debug_abbrev in which each has become an older form of the same
 * size. It also misreads the longer headers of type units and of split units, so those are kept from it.
 *
 * configure has the linker route two of the core's own calls here. */
#include "tool/valgrind/core.h"

#ifdef OLD_DWARF_READER

/* The core's view of a section. */
typedef struct {
    void *image;
    ULong offset, size;
} Slice;

void ML_(img_get)(void *buffer, void *image, ULong offset, SizeT size);
UChar __real_vgModuleLocal_img_get_UChar(void *image, ULong offset);
void __real_vgModuleLocal_read_debuginfo_dwarf3(DebugInfo *, Slice, Slice, Slice, Slice, Slice, Slice, Slice);

enum { DATA1 = 0x0b, DATA2 = 0x05, DATA4 = 0x06, UDATA = 0x0f, IMPLICIT_CONST = 0x21, MORE_BYTES = 0x80 };

static const UChar older_forms[MORE_BYTES] = {
    [0x1a] = UDATA, [0x25] = DATA1, [0x26] = DATA2, [0x28] = DATA4, /* strx */
    [0x1b] = UDATA, [0x29] = DATA1, [0x2a] = DATA2, [0x2c] = DATA4, /* addrx */
    [0x22] = UDATA, [0x23] = UDATA,                                 /* loclistx, rnglistx */
};

static struct {
    Slice slice; /* empty unless lines are being read */
    UChar *bytes;
} shown;

/* Steps over a number, and gives its first byte. Past the end, all are 0. */
static UChar skip_number(UChar **next, const UChar *end)
{
    UChar first = *next < end ? **next : 0;
    while (*next < end && *(*next)++ & MORE_BYTES)
        ;
    return first;
}

static void replace_forms(UChar *next, const UChar *end)
{
    while (next < end) {
        if (!skip_number(&next, end)) /* a code of 0 ends one unit's table */
            continue;
        skip_number(&next, end); /* the tag */
        skip_number(&next, end); /* whether it has children */
        for (UChar attribute = 1; attribute;) {
            attribute = skip_number(&next, end);
            UChar *place = next, form = skip_number(&next, end);
            if (form == IMPLICIT_CONST)
                skip_number(&next, end);
            else if (form < MORE_BYTES && older_forms[form])
                *place = older_forms[form];
        }
    }
}

UChar __wrap_vgModuleLocal_img_get_UChar(void *image, ULong offset)
{
    if (offset - shown.slice.offset < shown.slice.size && image == shown.slice.image)
        return shown.bytes[offset - shown.slice.offset];
    return __real_vgModuleLocal_img_get_UChar(image, offset);
}

/* Takes the first unit off `rest`. Its type is 0 before DWARF 5. The core deals with a damaged one. */
static Slice take_unit(Slice *rest, UChar *type)
{
    enum { SHORT_LENGTH = 4, LONG_LENGTH = 12, FIRST_TYPED_VERSION = 5 };
    Slice unit = *rest;
    UChar header[LONG_LENGTH + 3] = {0};
    ML_(img_get)(header, unit.image, unit.offset, unit.size < sizeof header ? unit.size : sizeof header);
    ULong length = 0;
    VG_(memcpy)(&length, header, SHORT_LENGTH);
    SizeT start = length == UINT32_MAX ? LONG_LENGTH : SHORT_LENGTH;
    if (start == LONG_LENGTH)
        VG_(memcpy)(&length, header + SHORT_LENGTH, sizeof length);
    if (length && length < unit.size && start + length < unit.size)
        unit.size = start + length;
    *type = header[start] == FIRST_TYPED_VERSION ? header[start + 2] : 0;
    rest->offset += unit.size;
    rest->size -= unit.size;
    return unit;
}

void __wrap_vgModuleLocal_read_debuginfo_dwarf3(DebugInfo *info, Slice units, Slice types,
                                                Slice abbreviations, Slice lines, Slice texts,
                                                Slice other_texts, Slice line_texts)
{
    enum { TYPE_UNIT = 2, SKELETON_UNIT = 4 };
    if (!abbreviations.size)
        return;
    shown.bytes = host_resize(NULL, abbreviations.size);
    ML_(img_get)(shown.bytes, abbreviations.image, abbreviations.offset, abbreviations.size);
    replace_forms(shown.bytes, shown.bytes + abbreviations.size);
    shown.slice = abbreviations;

    bool is_split = false;
    while (units.size) {
        UChar type;
        Slice unit = take_unit(&units, &type);
        is_split |= type == SKELETON_UNIT;
        if (type != TYPE_UNIT && type != SKELETON_UNIT)
            __real_vgModuleLocal_read_debuginfo_dwarf3(info, unit, types, abbreviations, lines, texts,
                                                       other_texts, line_texts);
    }
    if (is_split)
        core_warn(
            "Valgrind %s cannot read the line numbers of -gsplit-dwarf in %s; add -gdwarf-4 to get them",
            LINKED_VALGRIND_VERSION, VG_(DebugInfo_get_filename)(info));
    shown.slice = (Slice){0};
    host_release(shown.bytes);
}

#endif
