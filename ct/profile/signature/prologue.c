#include "profile/signature/prologue.h"

#include <stdbool.h>

/* A row of the line table, and the function that it must be in. */
struct row {
    Dwarf_Die *function;
    Dwarf_Lines *lines;
    size_t index;
};

/* The rows are sorted by address. At the same address, the end of the previous function comes first. */
static struct row first_row(Dwarf_Die *function, uint64_t entry)
{
    struct row row = {function, NULL, 0};
    Dwarf_Die unit;
    size_t high;
    if (dwarf_getsrclines(dwarf_diecu(function, &unit, NULL, NULL), &row.lines, &high) != 0)
        return (struct row){function, NULL, 0};
    while (row.index < high) {
        size_t middle = row.index + (high - row.index) / 2;
        Dwarf_Line *line = dwarf_onesrcline(row.lines, middle);
        Dwarf_Addr address = 0;
        bool is_end = false;
        dwarf_lineaddr(line, &address);
        dwarf_lineendsequence(line, &is_end);
        if (address < entry || (address == entry && is_end))
            row.index = middle + 1;
        else
            high = middle;
    }
    return row;
}

/* NULL if the row is past the function's end. */
static Dwarf_Line *line_of(const struct row *row, Dwarf_Addr *address)
{
    Dwarf_Line *line = dwarf_onesrcline(row->lines, row->index);
    return dwarf_lineaddr(line, address) == 0 && dwarf_haspc(row->function, *address) > 0 ? line : NULL;
}

uint64_t prologue_marked_length(Dwarf_Die *function, uint64_t entry)
{
    Dwarf_Line *line;
    Dwarf_Addr address;
    bool is_end;
    for (struct row row = first_row(function, entry); (line = line_of(&row, &address)); row.index++)
        if (dwarf_lineprologueend(line, &is_end) == 0 && is_end)
            return address - entry;
    return 0;
}

uint64_t prologue_first_row_length(Dwarf_Die *function, uint64_t entry)
{
    struct row row = first_row(function, entry);
    row.index++;
    Dwarf_Addr address;
    return line_of(&row, &address) ? address - entry : 0;
}
