/* Where a text report goes: its width, and whether it takes colour. All text is cleaned on the way out. */
#ifndef ANNOTATE_TERMINAL_H
#define ANNOTATE_TERMINAL_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_HOT, STYLE_WARM, STYLE_GOOD, STYLE_PLACE };

struct terminal {
    FILE *out;
    size_t width;
    bool colour;
    bool cuts;    /* whether table cells are cut to fit the width */
    bool started; /* whether anything was printed, so that a heading needs a blank line */
};

/* The width is $COLUMNS, else that of the terminal, else 120. Colour needs a terminal and no $NO_COLOR. */
struct terminal terminal_open(FILE *out);

void terminal_print(struct terminal *terminal, enum style style, const char *text);

/* A paragraph, wrapped at spaces. */
void terminal_paragraph(struct terminal *terminal, enum style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A bold paragraph, set off from what came before. */
void terminal_heading(struct terminal *terminal, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Says how many rows --limit left out, if any. */
void terminal_print_limited(struct terminal *terminal, uint32_t left_out);

/* The style that draws the eye to a large share. */
enum style terminal_heat(uint64_t part, uint64_t total);

#endif
