#include "tool/calls/values.h"

#include "tool/code/objects.h"
#include "tool/follow/arguments.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"

/* Strings are cut after this many bytes. */
enum { LONGEST_TEXT = 80 };

typedef enum { STATE_UNKNOWN, STATE_READ, STATE_CUT, STATE_BAD_POINTER } State;

/* One value. Only a string has room for `text`. */
typedef struct {
    uint64_t first, second;
    uint32_t state, length;
    char text[];
} Value;

static size_t words_of(const struct signature_value *described)
{
    return (sizeof(Value) + (described->kind >= VALUE_C_STRING ? LONGEST_TEXT : 0)) / sizeof(uint64_t);
}

static size_t words_before(const struct signature *signature, size_t index)
{
    size_t words = 0;
    for (size_t i = 0; i < index; i++)
        words += words_of(&signature->values[i]);
    return words;
}

size_t values_size(const struct signature *signature)
{
    return words_before(signature, signature->argument_count + 1);
}

static bool load(Address address, size_t size, uint64_t *number)
{
    if (!core_is_readable(address, size))
        return false;
    *number = 0;
    VG_(memcpy)(number, (const void *)address, size);
    return true;
}

static bool read_source(const struct value_source *source, const Function *function, uint64_t *number)
{
    Address bias;
    if (source->base == SOURCE_REGISTER)
        *number = arguments_register(source->number);
    else if (source->base == SOURCE_CONSTANT)
        *number = source->number;
    else if (source->base == SOURCE_OBJECT_OFFSET &&
             objects_bias(function->object, VG_(get_IP)(VG_(get_running_tid)()), &bias))
        *number = source->number + bias;
    else
        return false;
    for (size_t i = 0; i < source->loads; i++)
        if (!load(*number + source->offsets[i], i + 1 == source->loads ? source->size : sizeof(Address),
                  number))
            return false;
    *number &= ~source->dropped;
    return true;
}

static void read_counted_string(Value *value, Address bytes, UWord length)
{
    value->first = bytes;
    value->length = length < LONGEST_TEXT ? length : LONGEST_TEXT;
    value->state = length && !core_is_readable(bytes, value->length) ? STATE_BAD_POINTER
                   : length > LONGEST_TEXT                           ? STATE_CUT
                                                                     : STATE_READ;
    if (value->state != STATE_BAD_POINTER)
        VG_(memcpy)(value->text, (const void *)bytes, value->length);
}

/* A text that runs into memory which cannot be read is cut there. */
static void read_c_string(Value *value)
{
    const char *text = (const char *)(Address)value->first;
    uint32_t length = 0;
    for (;; length++) {
        if ((!length || VG_IS_PAGE_ALIGNED(text + length)) && !core_is_readable((Addr)(text + length), 1)) {
            value->state = length ? STATE_CUT : STATE_BAD_POINTER;
            break;
        }
        if (!text[length] || length == LONGEST_TEXT) {
            value->state = text[length] ? STATE_CUT : STATE_READ;
            break;
        }
        value->text[length] = text[length];
    }
    value->length = length;
}

/* The lowest bit is set in a long string: its capacity, length and address. A short one has its length in the
 * rest of that byte, and then its text. */
static void read_libcxx_string(Value *value)
{
    const UWord *words = (const UWord *)(Address)value->first;
    if (!core_is_readable((Addr)words, 3 * sizeof *words))
        value->state = STATE_BAD_POINTER;
    else if (words[0] & 1)
        read_counted_string(value, words[2], words[1]);
    else
        read_counted_string(value, (Address)words + 1, (UChar)words[0] >> 1);
}

static void read_value(const struct signature_value *described, const Function *function, Value *value)
{
    bool is_read = read_source(&described->first, function, &value->first) &&
                   (!described->second.base || read_source(&described->second, function, &value->second));
    value->state = is_read ? STATE_READ : STATE_UNKNOWN;
    if (is_read && described->kind == VALUE_C_STRING)
        read_c_string(value);
    else if (is_read && described->kind == VALUE_COUNTED_STRING)
        read_counted_string(value, value->first, value->second);
    else if (is_read && described->kind == VALUE_LIBCXX_STRING)
        read_libcxx_string(value);
}

void values_read_arguments(const struct signature *signature, const Function *function, uint64_t *values)
{
    for (size_t i = 0; i < signature->argument_count; values += words_of(&signature->values[i++]))
        read_value(&signature->values[i], function, (Value *)values);
    ((Value *)values)->state = STATE_UNKNOWN;
}

void values_read_result(const struct signature *signature, const Function *function, uint64_t *values)
{
    size_t index = signature->argument_count;
    read_value(&signature->values[index], function, (Value *)(values + words_before(signature, index)));
}

/* Writes a byte as C would have it between these quotes, and gives the end. */
static char *put_escaped(char *at, UChar byte, UChar quote)
{
    static const char plain[] = "\n\r\t\\", letters[] = "nrt\\";
    const char *known = byte ? VG_(strchr)(plain, (char)byte) : NULL;
    if (known || byte == quote)
        return at + VG_(sprintf)(at, "\\%c", known ? letters[known - plain] : quote);
    bool is_printable = byte >= ' ' && byte != 0x7f && (byte < 0x80 || quote == '"');
    return at + VG_(sprintf)(at, is_printable ? "%c" : "\\x%02x", byte);
}

/* The length of a text that was cut, without a last character of UTF-8 that the cut has split. */
static uint32_t whole_characters(const char *text, uint32_t length)
{
    for (uint32_t back = 1; back <= 3 && back <= length && text[length - back] & 0x80; back++)
        if (text[length - back] & 0x40)
            return (uint32_t)__builtin_clz(~((uint32_t)text[length - back] << 24)) > back ? length - back
                                                                                          : length;
    return length;
}

static void format_string(char *at, const Value *value)
{
    if (value->state == STATE_BAD_POINTER) {
        UWord address = value->first;
        VG_(sprintf)(at, "0x%lx%s", address, address ? " <unreadable>" : "");
        return;
    }
    bool is_cut = value->state == STATE_CUT;
    uint32_t length = is_cut ? whole_characters(value->text, value->length) : value->length;
    *at++ = '"';
    for (uint32_t i = 0; i < length; i++)
        at = put_escaped(at, value->text[i], '"');
    VG_(strcpy)(at, is_cut ? "\"..." : "\"");
}

/* Drops what the register held above a number of this size. */
static uint64_t extend(uint64_t number, uint32_t size, bool is_signed)
{
    uint32_t spare = size < sizeof number ? 8 * (sizeof number - size) : 0;
    return is_signed ? (uint64_t)((int64_t)(number << spare) >> spare) : number << spare >> spare;
}

/* Divides a number of four 32-bit digits by ten again and again, since x86 has no wider type. */
static void format_wide(char *at, uint64_t low, uint64_t high, bool is_signed)
{
    if (is_signed && (int64_t)high < 0) {
        *at++ = '-';
        high = ~high + !low;
        low = -low;
    }
    uint32_t parts[] = {high >> 32, high, low >> 32, low};
    char digits[40], *first = digits + sizeof digits - 1;
    *first = '\0';
    do {
        uint64_t rest = 0;
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            rest = rest << 32 | parts[i];
            parts[i] = rest / 10;
            rest %= 10;
        }
        *--first = (char)('0' + rest);
    } while (parts[0] | parts[1] | parts[2] | parts[3]);
    VG_(strcpy)(at, first);
}

static const char *format_integer(char *buffer, const struct signature *signature,
                                  const struct signature_value *described, const Value *value)
{
    bool is_signed = described->kind != VALUE_UNSIGNED;
    uint64_t number = extend(value->first, described->size, is_signed);
    const struct signature_enumerator *enumerators =
        signature_enumerators(signature) + described->first_enumerator;
    for (size_t i = 0; i < described->enumerator_count; i++)
        if (extend(enumerators[i].value, described->size, is_signed) == number)
            return signature_name(signature, enumerators[i].name);
    uint64_t sign = is_signed && (int64_t)number < 0 ? UINT64_MAX : 0;
    format_wide(buffer, number, described->second.base ? value->second : sign, is_signed);
    /* A wider character is a code point of Unicode, and beyond ASCII only its number is shown. */
    if (described->kind == VALUE_CHARACTER && (described->size == 1 || number < 0x80))
        VG_(strcpy)(put_escaped(buffer + VG_(strlen)(VG_(strcat)(buffer, " '")), number, '\''), "'");
    return buffer;
}

/* Valid until the next call. */
static const char *format_value(const struct signature *signature, const struct signature_value *described,
                                const Value *value)
{
    static char buffer[sizeof "\\xff" * LONGEST_TEXT];
    if (described->kind == VALUE_NONE || described->kind == VALUE_AGGREGATE)
        return described->kind == VALUE_NONE ? "" : "{...}";
    if (value->state == STATE_UNKNOWN)
        return "?";
    ULong bits = extend(value->first, described->size, false);
    switch (described->kind) {
    case VALUE_BOOLEAN:
        return bits & 1 ? "true" : "false";
    case VALUE_POINTER:
        VG_(sprintf)(buffer, "0x%llx", bits);
        return buffer;
    case VALUE_FLOATING: /* the reader has a library to turn the bits into decimal */
        if (described->second.base)
            VG_(sprintf)(buffer, "#%04x%016llx", (UShort)value->second, bits);
        else
            VG_(sprintf)(buffer, described->size == sizeof(float) ? "#%08llx" : "#%016llx", bits);
        return buffer;
    case VALUE_SIGNED:
    case VALUE_UNSIGNED:
    case VALUE_CHARACTER:
        return format_integer(buffer, signature, described, value);
    default:
        format_string(buffer, value);
        return buffer;
    }
}

void values_write(Output *out, const struct signature *signature, const uint64_t *values,
                  enum call_ending ending)
{
    size_t count = signature->argument_count;
    const Value *result = (const Value *)(values + words_before(signature, count));
    output_number(out, ' ', ending);
    output_field(out,
                 ending == CALL_RETURNED ? format_value(signature, &signature->values[count], result) : "",
                 false);
    for (size_t i = 0; i < count; values += words_of(&signature->values[i++])) {
        output_field(out, signature_name(signature, signature->values[i].name), false);
        output_field(out, format_value(signature, &signature->values[i], (const Value *)values), false);
    }
}
