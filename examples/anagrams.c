/* Finds the largest family of anagrams among made-up words.
 *
 * `sort` does nearly all the work, for two callers. A flat profile cannot say which of them to tune; the call
 * tree shows that ordering the words costs far more than ordering each word's letters. */
#include <stdio.h>
#include <string.h>

#define SEPARATE __attribute__((noinline, noclone))

enum { WORDS = 2000, LETTERS = 6 };

typedef struct {
    char text[LETTERS + 1];
    char key[LETTERS + 1];
} Word;

static Word words[WORDS];

SEPARATE static void swap(char *left, char *right, size_t size)
{
    char saved[sizeof(Word)];
    memcpy(saved, left, size);
    memcpy(left, right, size);
    memcpy(right, saved, size);
}

/* An insertion sort: the right choice for six letters, and the wrong one for thousands of words. */
SEPARATE static void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    char *first = items;
    for (size_t i = 1; i < count; i++)
        for (char *item = first + i * size; item > first && compare(item - size, item) > 0; item -= size)
            swap(item - size, item, size);
}

static int compare_letters(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp(((const Word *)left)->key, ((const Word *)right)->key);
}

SEPARATE static void make_words(void)
{
    unsigned random = 1;
    for (int i = 0; i < WORDS; i++) {
        for (int j = 0; j < LETTERS; j++) {
            random = random * 1103515245 + 12345;
            words[i].key[j] = words[i].text[j] = "aeilnrst"[random >> 29];
        }
        sort(words[i].key, LETTERS, 1, compare_letters);
    }
}

SEPARATE static void print_largest_family(void)
{
    sort(words, WORDS, sizeof(Word), compare_keys);
    int best = 0, best_size = 0;
    for (int first = 0, end = 0; first < WORDS; first = end) {
        while (end < WORDS && compare_keys(&words[first], &words[end]) == 0)
            end++;
        if (end - first > best_size) {
            best = first;
            best_size = end - first;
        }
    }
    printf("%s is one of %d anagrams\n", words[best].text, best_size);
}

int main(void)
{
    make_words();
    print_largest_family();
    return 0;
}
