/* A block is compressed JSON in base 64, where nothing that a user wrote can be taken for markup. */
#include "annotate/html/document.h"

#include <zlib.h>

enum { COMPRESSION_LEVEL = 4 };

static const unsigned char page_bytes[] = {
#include "annotate/html/page.inc"
    0};

void document_add_block(GString *blocks, const char *id, const struct json *json)
{
    uLongf size = compressBound(json->text->len);
    g_autofree Bytef *packed = g_malloc(size);
    if (compress2(packed, &size, (const Bytef *)json->text->str, json->text->len, COMPRESSION_LEVEL) != Z_OK)
        g_error("out of memory");
    g_autofree char *data = g_base64_encode(packed, size);
    g_string_append_printf(blocks, "<script id=\"%s\" type=\"application/octet-stream\">%s</script>\n", id,
                           data);
}

void document_write(FILE *out, const GString *blocks)
{
    g_auto(GStrv) halves = g_strsplit((const char *)page_bytes, "@DATA@\n", 2);
    fprintf(out, "%s%s%s", halves[0], blocks->str, halves[1]);
}
