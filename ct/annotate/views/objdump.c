/* objdump is started without a shell, in the C locale, and only its `offset:<tab>text` lines are read. */
#include "annotate/views/objdump.h"

#include "annotate/text/text.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_INSTRUCTION = 16 };

static void instruction_clear(gpointer instruction)
{
    g_free(((struct objdump_instruction *)instruction)->text);
}

static GArray *parse(const char *output, uint64_t last)
{
    GArray *instructions = g_array_new(FALSE, FALSE, sizeof(struct objdump_instruction));
    g_array_set_clear_func(instructions, instruction_clear);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *end;
        struct objdump_instruction instruction = {.offset = g_ascii_strtoull(*line, &end, 16)};
        if (end == *line || !g_str_has_prefix(end, ":\t") || instruction.offset > last)
            continue;
        char *text = g_strchomp(end + strlen(":\t"));
        instruction.text = text_clean_source(text, strlen(text));
        g_array_append_val(instructions, instruction);
    }
    return instructions;
}

GArray *objdump_range(const char *path, uint64_t first, uint64_t last, GError **error)
{
    const char *program = g_getenv("OBJDUMP");
    g_autofree char *start = g_strdup_printf("--start-address=0x%" PRIx64, first);
    g_autofree char *stop = g_strdup_printf("--stop-address=0x%" PRIx64, last + LONGEST_INSTRUCTION);
    g_autofree char *file = g_canonicalize_filename(path, NULL);
    const char *command[] = {program && *program ? program : "objdump",
                             "--disassemble",
                             "--disassemble-zeroes",
                             "--demangle",
                             "--no-show-raw-insn",
                             start,
                             stop,
                             file,
                             NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *output = NULL, *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, error))
        return NULL;
    if (status != 0) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s failed: %s", command[0],
                    g_strchomp(complaint));
        return NULL;
    }
    return parse(output, last);
}
