#include "scenario.h"

#include <errno.h>

enum { SLOT = 64, AREA = 1 << 22 };

static unsigned char *area;

/* Writes a function of exactly `length` instructions. With `next`, the last is a jump there. */
static void *emit(int slot, int length, const void *next)
{
    if (!area)
        area = mmap(NULL, AREA, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char *code = area + slot * SLOT;
#ifdef __aarch64__
    uint32_t *words = (uint32_t *)code;
    for (int i = 0; i < length - 1; i++)
        *words++ = 0xd503201f;
    *words = next ? 0x14000000 | (((uint32_t *)next - words) & 0x3ffffff) : 0xd65f03c0;
    VALGRIND_DISCARD_TRANSLATIONS(code, SLOT);
#else
    memset(code, 0x90, length - 1);
    int32_t distance = (uintptr_t)next - (uintptr_t)(code + length + 4);
    code[length - 1] = next ? 0xe9 : 0xc3;
    memcpy(code + length, &distance, sizeof distance);
#endif
    return code;
}

KEEP void run(void *code, int times)
{
    while (times--)
        ((void (*)(void))code)();
    NO_TAIL_CALL();
}

KEEP void named(void)
{
    void *code = emit(0, 3, NULL);
    EXPECT(CTRACE_NAME_CODE(code, SLOT, "first"), CTRACE_OK);
    run(code, 10);
    emit(0, 5, NULL);
    EXPECT(CTRACE_NAME_CODE(code, SLOT, "second"), CTRACE_OK);
    run(code, 100);
    /* The same bytes, so only the name tells that they are other code. */
    CTRACE_NAME_CODE(code, SLOT, "third");
    run(code, 1000);
    EXPECT(CTRACE_FORGET_CODE(code, 1), CTRACE_OK);
    run(code, 7);
    CTRACE_NAME_CODE(code, SLOT, "first");
    run(emit(0, 3, NULL), 10);

    munmap(area, AREA);
    EXPECT(
        mmap(area, AREA, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
        area);
    run(emit(0, 5, NULL), 2);
    NO_TAIL_CALL();
}

/* Without names, the target of a jump is part of the function that jumps. */
KEEP void split(void)
{
    void *target = emit(200, 4, NULL), *jumper = emit(1, 2, target);
    run(jumper, 10);
    CTRACE_NAME_CODE(target, SLOT, "target");
    run(jumper, 100);
    NO_TAIL_CALL();
}

/* One function without a name, whose pieces are then named one by one. */
KEEP void pieces(void)
{
    enum { PIECES = 5 };
    void *next = NULL;
    for (int i = PIECES; i-- > 0;)
        next = emit(i, i + 2, next);
    run(area, 1);
    CTRACE_NAME_CODE(area + 4 * SLOT, SLOT, "e");
    CTRACE_NAME_CODE(area + 3 * SLOT, SLOT, "d");
    run(area, 10);
    CTRACE_NAME_CODE(area + 2 * SLOT, SLOT, "c");
    run(area, 100);
    NO_TAIL_CALL();
}

KEEP void moved_over(void)
{
    void *old = emit(0, 3, NULL);
    CTRACE_NAME_CODE(old, SLOT, "old");
    run(old, 1);
    area = NULL;
    EXPECT(mremap(emit(0, 5, NULL), AREA, AREA, MREMAP_MAYMOVE | MREMAP_FIXED, old), old);
    area = NULL;
    run(old, 10);
    NO_TAIL_CALL();
}

KEEP void at_end_of_file(void)
{
    area = end_of_file() - 16;
    run(emit(0, 3, NULL), 2);
    area = NULL;
}

static void *caller_code;

KEEP void name_caller(void)
{
    CTRACE_NAME_CODE(caller_code, SLOT, "named while open");
}

/* Code that calls its argument. */
KEEP void open_frame(void)
{
#if defined(__aarch64__)
    static const uint32_t code[] = {0xa9bf7bfd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#elif defined(__x86_64__)
    static const unsigned char code[] = {0x50, 0xff, 0xd7, 0x58, 0xc3};
#else
    static const unsigned char code[] = {0x50, 0xff, 0x54, 0x24, 0x08, 0x58, 0xc3};
#endif
    caller_code = memcpy(emit(2, 1, NULL), code, sizeof code);
    VALGRIND_DISCARD_TRANSLATIONS(caller_code, SLOT);
    ((void (*)(void (*)(void)))caller_code)(name_caller);
    ((void (*)(void (*)(void)))caller_code)(leaf);
    leaf();
    NO_TAIL_CALL();
}

KEEP void refused(void)
{
    void *code = emit(0, 1, NULL);
    EXPECT(CTRACE_NAME_CODE(code, 0, "name"), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_NAME_CODE(code, -1, "name"), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_NAME_CODE(code, SLOT, ""), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_NAME_CODE(leaf, 1, "name"), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_NAME_CODE(code, SLOT, BAD), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_NAME_CODE(BAD, SLOT, "name"), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_FORGET_CODE(NULL, 0), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_FORGET_CODE(1, UINTPTR_MAX - 1), CTRACE_OK);
}

static char map_path[64];

static FILE *open_map(const char *mode)
{
    sprintf(map_path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(map_path, mode);
    EXPECT(map != NULL, 1);
    return map;
}

static void list(FILE *map, const void *code, const char *name)
{
    fprintf(map, "%lx %x %s\n", (unsigned long)code, SLOT, name);
    fflush(map);
}

KEEP void mapped(void)
{
    FILE *map = open_map("w");
    list(map, emit(0, 3, NULL), "JS:*first file.js:1");
    run(area, 10);
    fputs("no entry\n\nffffffffffffffff 10 wraps\n", map);
    list(map, (void *)leaf, "has a symbol");
    leaf();

    /* A line in two writes. */
    fprintf(map, "%p 0x%x sec", emit(0, 5, NULL), SLOT);
    fflush(map);
    fputs("ond\r\n", map);
    fflush(map);
    run(area, 100);

    run(emit(1, 2, NULL), 1000);
    list(map, area + SLOT, "late");
    run(area + SLOT, 1000);

    run(emit(4, 6, NULL), 3);
    list(map, emit(4, 2, NULL), "in the place of other code");
    run(area + 4 * SLOT, 4);

    char long_name[20000] = "";
    memset(long_name, 'n', sizeof long_name - 1);
    list(map, emit(2, 1, NULL), long_name);
    run(area + 2 * SLOT, 1);

    run(emit(3, 4, NULL), 5);
    dprintf(dup(fileno(map)), "%p %x through another descriptor", area + 3 * SLOT, SLOT);
}

KEEP void forked(void)
{
    list(open_map("w"), emit(0, 3, NULL), "inherited");
    if (fork() == 0) {
        list(open_map("w"), emit(1, 3, NULL), "child's");
        run(area, 1);
        run(area + SLOT, 2);
        unlink(map_path);
        exit(0);
    }
    wait(NULL);
}

/* Waits for a line on standard input once the map is open, so that the test can give it away. */
KEEP void foreign(void)
{
    FILE *map = open_map("w");
    puts(map_path);
    fflush(stdout);
    getchar();
    list(map, emit(0, 3, NULL), "planted");
    run(area, 10);
    NO_TAIL_CALL();
}

KEEP void linked(void)
{
    list(fopen("elsewhere", "w"), emit(0, 3, NULL), "planted");
    sprintf(map_path, "/tmp/perf-%d.map", getpid());
    unlink(map_path);
    EXPECT(symlink(realpath("elsewhere", NULL), map_path), 0);
    run(area, 10);
    NO_TAIL_CALL();
}

/* The first run leaves a map behind, and the second, with the same pid, adds to it. */
KEEP void stale(void)
{
    void *place = (void *)0x30000000;
    area =
        mmap(place, AREA, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (!getenv("AGAIN")) {
        list(open_map("w"), place, "left over");
        setenv("AGAIN", "", 1);
        execl(program_invocation_name, program_invocation_name, "stale", NULL);
    }
    list(open_map("a"), emit(1, 2, NULL), "fresh");
    run(emit(0, 3, NULL), 1);
    run(area + SLOT, 1);
    NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    SCENARIO(named);
    SCENARIO(split);
    SCENARIO(pieces);
    SCENARIO(moved_over);
    SCENARIO(at_end_of_file);
    SCENARIO(open_frame);
    SCENARIO(refused);
    SCENARIO(mapped);
    SCENARIO(forked);
    SCENARIO(foreign);
    SCENARIO(linked);
    SCENARIO(stale);
    puts(map_path);
    return 0;
}
