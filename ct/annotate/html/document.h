/* The file that is written: page/, which is compiled in, with blocks of data in it. */
#ifndef ANNOTATE_HTML_DOCUMENT_H
#define ANNOTATE_HTML_DOCUMENT_H

#include "annotate/text/json.h"

/* Appends the JSON to `blocks`, as an element with this id. */
void document_add_block(GString *blocks, const char *id, const struct json *json);

void document_write(FILE *out, const GString *blocks);

#endif
