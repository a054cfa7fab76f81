/* Checks many lines for a repeated word. Nearly all are quick, and --trace-calls=count_repeats finds the
 * other. */
#include <stdio.h>
#include <string.h>

enum source { KEYBOARD, NETWORK };

__attribute__((noinline)) int count_repeats(const char *line, int number, enum source source)
{
    int repeats = 0;
    for (const char *word = line; (word = strchr(word, ' ')); word++)
        for (const char *later = word; (later = strchr(later + 1, ' '));)
            repeats += strncmp(word, later, 4) == 0;
    if (repeats > 1000)
        fprintf(stderr, "line %d from source %d repeats itself\n", number, source);
    return repeats;
}

int main(void)
{
    char line[400];
    int total = 0;
    for (int number = 1; number <= 5000; number++) {
        size_t length = (size_t)sprintf(line, "get");
        for (int word = 0; word < (number == 3141 ? 40 : 2 + number % 4); word++)
            length += (size_t)sprintf(line + length, " k%d", word % 7 * 11);
        total += count_repeats(line, number, number % 3 ? KEYBOARD : NETWORK);
    }
    printf("%d\n", total);
}
