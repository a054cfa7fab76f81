#include "common/nearest.h"

#include <stdbool.h>

enum { LONGEST_GLOB = 255, LONGEST_NAME = 1024 };
enum { OTHER_CASE = 1, WITHIN_WORD = 1, MISTAKE = 4, LETTERS_PER_MISTAKE = 4, MOST_MISTAKES = 4 };

static size_t length_up_to(const char *text, size_t limit)
{
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

static int lower_case(char character)
{
    return 'A' <= character && character <= 'Z' ? character - 'A' + 'a' : character;
}

static bool is_in_word(char character)
{
    return ('a' <= lower_case(character) && lower_case(character) <= 'z') || character == '_' ||
           ('0' <= character && character <= '9');
}

/* What it costs to start or end the stretch before name[at]. */
static uint32_t boundary_cost(const char *name, size_t at)
{
    return at && is_in_word(name[at - 1]) && is_in_word(name[at]) ? WITHIN_WORD : 0;
}

static uint32_t replacement_cost(char wanted, char found)
{
    if (wanted == '?' || wanted == found)
        return 0;
    return lower_case(wanted) == lower_case(found) ? OTHER_CASE : MISTAKE;
}

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* The usual table of edit distances, with swaps, of which the last three columns are kept. */
static uint32_t distance(const char *glob, size_t glob_length, const char *name, size_t name_length)
{
    uint32_t columns[3][LONGEST_GLOB + 1] = {0}, best = UINT32_MAX;
    for (size_t at = 0; at <= name_length; at++) {
        uint32_t *now = columns[at % 3];
        const uint32_t *last = columns[(at + 2) % 3], *before_last = columns[(at + 1) % 3];
        now[0] = boundary_cost(name, at);
        for (size_t i = 1; i <= glob_length; i++) {
            uint32_t gap = glob[i - 1] == '*' ? 0 : MISTAKE, cost = now[i - 1] + gap;
            if (at) {
                cost = least(cost, last[i] + gap);
                cost = least(cost, last[i - 1] + replacement_cost(glob[i - 1], name[at - 1]));
            }
            if (at > 1 && i > 1 && glob[i - 1] == name[at - 2] && glob[i - 2] == name[at - 1])
                cost = least(cost, before_last[i - 2] + MISTAKE);
            now[i] = cost;
        }
        best = least(best, now[glob_length] + boundary_cost(name, at));
    }
    return best;
}

static bool is_nearer(const NearName *a, const NearName *b)
{
    return a->distance != b->distance ? a->distance < b->distance : a->length < b->length;
}

static bool is_kept(const Nearest *nearest, const char *name)
{
    for (size_t i = 0; i < nearest->count; i++) {
        const char *kept = nearest->best[i].name, *other = name;
        for (; *kept && *kept == *other; kept++)
            other++;
        if (*kept == *other)
            return true;
    }
    return false;
}

void nearest_consider(Nearest *nearest, const char *name)
{
    size_t glob_length = length_up_to(nearest->glob, LONGEST_GLOB), length = length_up_to(name, LONGEST_NAME);
    uint32_t letters = 0;
    for (size_t i = 0; i < glob_length; i++)
        letters += nearest->glob[i] != '*';
    NearName candidate = {name, distance(nearest->glob, glob_length, name, length), length};
    if (candidate.distance / MISTAKE > least(letters / LETTERS_PER_MISTAKE, MOST_MISTAKES) ||
        is_kept(nearest, name))
        return;

    size_t at = nearest->count;
    for (; at && is_nearer(&candidate, &nearest->best[at - 1]); at--)
        if (at < NEAREST_SHOWN)
            nearest->best[at] = nearest->best[at - 1];
    if (at < NEAREST_SHOWN)
        nearest->best[at] = candidate;
    nearest->count += nearest->count < NEAREST_SHOWN;
    /* Names with more mistakes than the best are only noise beside it. */
    while (nearest->best[nearest->count - 1].distance / MISTAKE > nearest->best[0].distance / MISTAKE)
        nearest->count--;
}
