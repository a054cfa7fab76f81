#include "tool/code/names.h"

#include "tool/code/symbolizer.h"
#include "tool/run/state.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_options.h"

/* The demangler recurses on the tool's small stack. */
enum { LONGEST_DEMANGLED = 16 * 1024 };

/* A name of a function that the symbolizer has not seen yet. */
typedef struct {
    Function *function;
    const char *symbol, *plain;
} NewName;

static ARRAY(NewName) new_names;

static const char *keep(const char *text)
{
    return memory_keep_text(text, VG_(strlen)(text));
}

/* Valid until the next demangling. */
static const char *demangled(const char *symbol)
{
    const HChar *name = symbol;
    if (VG_(strlen)(symbol) <= LONGEST_DEMANGLED)
        VG_(demangle)(True, True, symbol, &name);
    return name;
}

static bool has_name(const Function *function, const char *name)
{
    /* Symbols that give one name are mostly neighbours, and identical code can have thousands of names. */
    enum { MOST_COMPARED = 16 };
    for (size_t i = function->aliases.count, compared = 0; i-- > 0 && compared < MOST_COMPARED; compared++)
        if (VG_STREQ(function->aliases.items[i], name))
            return true;
    return function->name && VG_STREQ(function->name, name);
}

/* The first name that a function is given is its own, and the others are aliases. */
static void add_name(Function *function, const char *symbol)
{
    size_t length = VG_(strcspn)(symbol + 1, "@") + 1;
    if (symbol[length])
        symbol = memory_keep_text(symbol, length);
    const char *plain = demangled(symbol);
    if (has_name(function, plain))
        return;
    if (plain != symbol)
        plain = keep(plain);
    if (function->name)
        array_push(&function->aliases, plain);
    else
        function->name = plain;
    if (VG_(clo_demangle) && length <= LONGEST_DEMANGLED)
        array_push(&new_names, (NewName){function, symbol, plain});
}

Function *names_add_function(Object *object, uintptr_t offset, const char *symbol)
{
    Function *function =
        code_add_function(&recorder.code, object->generated ? FUNCTION_GENERATED : FUNCTION_CODE, NULL);
    function->object = object;
    function->offset.value = offset;
    const SymbolEntry *sizeless = symbol ? NULL : symbols_sizeless(&object->symbols, offset);
    symbol = sizeless ? sizeless->name : symbol;
    if (!symbol) {
        char *name = core_format("%s+0x%lx", object->generated ? object->path : VG_(basename)(object->path),
                                 (UWord)offset);
        function->name = keep(name);
        host_release(name);
        return function;
    }
    add_name(function, symbol);
    const char *other;
    for (size_t i = 0; (other = symbols_name_at(&object->symbols, offset, i)); i++)
        if (other != symbol)
            add_name(function, other);
    return function;
}

static void take_readable(const NewName *name, const char *readable)
{
    Function *function = name->function;
    if (!*readable || has_name(function, readable))
        return;
    bool is_own = function->name == name->plain;
    array_push(&function->aliases, is_own ? name->plain : keep(readable));
    if (is_own)
        function->name = keep(readable);
}

/* Asks about the new names of one object, and takes them off the list. */
static void settle_object(const Object *object)
{
    symbolizer_begin(MESSAGE_NAMES, object->id);
    for (const NewName *name = new_names.items; name < new_names.items + new_names.count; name++) {
        if (name->function->object == object) {
            symbolizer_number(name->function->offset.value);
            symbolizer_text(name->symbol);
            symbolizer_text(name->plain);
        }
    }
    struct fields answer = symbolizer_ask();
    size_t kept = 0;
    for (const NewName *name = new_names.items; name < new_names.items + new_names.count; name++) {
        if (name->function->object == object)
            take_readable(name, fields_text(&answer));
        else
            new_names.items[kept++] = *name;
    }
    new_names.count = kept;
}

void names_settle(void)
{
    while (new_names.count)
        settle_object(new_names.items[new_names.count - 1].function->object);
}

static bool contains(const char *text, const char *word, size_t length)
{
    for (; *text; text++)
        if (*text == *word && VG_STREQN(length, text, word))
            return true;
    return false;
}

static bool is_in_word(char character)
{
    return VG_(isdigit)(character) || (UInt)(VG_(tolower)(character) - 'a') <= 'z' - 'a' || character == '_';
}

/* A readable name is made of the words in the symbol and in the plain name, and of a few that say what OpenMP
 * has made. */
static bool may_have_word(const NewName *name, const char *word, size_t length)
{
    return contains(name->symbol, word, length) || contains(name->plain, word, length) ||
           (VG_(strstr)(name->symbol, "omp_") && contains("OpenMP region copy task", word, length));
}

bool names_might_match(const Function *function, const char *glob)
{
    for (size_t i = new_names.count; i-- > 0 && new_names.items[i].function == function;) {
        for (const char *word = glob; *word;) {
            size_t length = 0;
            while (is_in_word(word[length]))
                length++;
            if (length && may_have_word(&new_names.items[i], word, length))
                return true;
            word += length ? length : 1;
        }
    }
    return false;
}

const char *names_as_in_callgrind(const Function *function)
{
    static char address[sizeof "0x0123456789abcdef"];
    Symbol symbol;
    if (symbols_find(&function->object->symbols, function->offset.value, &symbol)) {
        bool is_hidden = !VG_(clo_show_below_main) && VG_(get_fnname_kind)(symbol.name) == Vg_FnNameBelowMain;
        return is_hidden ? "(below main)" : demangled(symbol.name);
    }
    VG_(sprintf)(address, VG_WORDSIZE == 8 ? "0x%016lx" : "0x%08lx", (UWord)function->offset.value);
    return address;
}
