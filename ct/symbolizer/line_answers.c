/* Answers the requests for lines and for inlined calls. */
#include "symbolizer/answers.h"

#include "profile/dwarf/scopes.h"

void answer_lines(struct binary *binary, struct fields *request, GString *answer)
{
    struct debug_file *file = binary_found_debug_file(binary);
    if (!debug_file_has_lines(file))
        return;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* by the pointer to the path */
    g_autoptr(GString) paths = g_string_new(NULL), lines = g_string_new(NULL);
    while (fields_remain(request)) {
        struct source_line line = debug_file_line(file, fields_number(request));
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, line.path));
        if (line.path && !number) {
            number = g_hash_table_size(numbers) + 1;
            g_hash_table_insert(numbers, (void *)line.path, GUINT_TO_POINTER(number));
            answer_text(paths, line.path);
        }
        answer_number(lines, number);
        answer_number(lines, line.line);
    }
    answer_number(answer, g_hash_table_size(numbers));
    g_string_append_len(answer, paths->str, (gssize)paths->len);
    g_string_append_len(answer, lines->str, (gssize)lines->len);
    debug_file_warn_of_damage(file);
}

static void add_line(GString *answer, struct source_line line)
{
    answer_text(answer, line.path);
    answer_number(answer, line.line);
}

void answer_scopes(struct binary *binary, struct fields *request, GString *answer)
{
    struct debug_file *file = binary_debug_file(binary);
    if (!file)
        return;
    uint32_t count = (request->end - request->next) / sizeof(uint64_t);
    g_autofree struct place *places = g_new0(struct place, count);
    for (uint32_t index = 0; index < count; index++)
        places[index].offset = fields_number(request);
    struct scopes scopes = scopes_find(file, places, count);

    answer_number(answer, scopes.functions->len - 1);
    for (uint32_t number = 1; number < scopes.functions->len; number++) {
        const struct inlined_function *function = scopes_function(&scopes, number);
        answer_text(answer, function->name.readable);
        answer_number(answer, function->key);
        add_line(answer, function->definition);
    }
    answer_number(answer, scopes.calls->len - 1);
    for (uint32_t number = 1; number < scopes.calls->len; number++) {
        const struct inlined_call *call = scopes_call(&scopes, number);
        answer_number(answer, call->parent);
        answer_number(answer, call->function);
        add_line(answer, call->site);
    }
    for (uint32_t index = 0; index < count; index++)
        answer_number(answer, places[index].call);
    scopes_clear(&scopes);
    debug_file_warn_of_damage(file);
}
