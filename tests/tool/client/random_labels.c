/* A random walk of calls, jumps, labels and sleep. It keeps its own list of the open frames, compares each
 * call trace with that, and prints the path of each call of `leaf`. */
#include "scenario.h"

enum { MOST_CALLS = 6, MOST_LABELS = 3, STEPS = 4000 };

static const char *const texts[] = {"a", "b", "c"};

static struct {
    void *place;
    jmp_buf target;
    const char *labels[MOST_LABELS];
    int label_count;
} calls[MOST_CALLS];

static int asleep, steps;

static void describe_model(int depth, char *path)
{
    strcpy(path, asleep ? "<asleep>;" : "");
    for (int i = 0; i <= depth; i++) {
        strcat(path, "walk;");
        for (int j = 0; j < calls[i].label_count; j++)
            strcat(strcat(path, calls[i].labels[j]), ";");
    }
}

KEEP void walk(int depth);

static void compare(int depth)
{
    static CtraceSymbol symbol;
    CtraceFrame frames[64];
    char wanted[256], traced[256] = "";
    for (long i = CTRACE_GET_CALL_TRACE(frames, COUNT(frames), CTRACE_TRACE_CURRENT); i-- > 0;) {
        CTRACE_DESCRIBE_FRAME(&frames[i], &symbol, 1);
        if (frames[i].kind == CTRACE_FRAME_LABEL || frames[i].entry == (uintptr_t)walk)
            strcat(strcat(traced, symbol.function), ";");
    }
    describe_model(depth, wanted);
    EXPECT_TEXT(traced, wanted);
    printf("%sleaf\n", wanted);
}

KEEP void walk(int depth)
{
    char here;
    calls[depth].place = &here;
    calls[depth].label_count = 0;
    setjmp(calls[depth].target);
    while (steps++ < STEPS) {
        int choice = rand() % 16, outer = rand() % (depth + 1);
        const char *text = texts[rand() % COUNT(texts)];
        if (choice < 3 && depth + 1 < MOST_CALLS) {
            walk(depth + 1);
        } else if (choice == 3 && depth) {
            return;
        } else if (choice == 4 && rand() % 3 == 0) {
            longjmp(calls[outer].target, 1);
        } else if (choice >= 5 && choice < 8 && calls[outer].label_count < MOST_LABELS) {
            EXPECT(outer == depth ? CTRACE_LABEL_PUSH(text)
                                  : CTRACE_LABEL_PUSH_AT(calls[outer].place, text, 0, 0),
                   0);
            calls[outer].labels[calls[outer].label_count++] = text;
        } else if (choice >= 8 && choice < 11) {
            for (outer = depth; outer >= 0 && !calls[outer].label_count;)
                outer--;
            if (outer >= 0) {
                EXPECT(CTRACE_LABEL_POP(), CTRACE_OK);
                calls[outer].label_count--;
            }
        } else if (choice == 11) {
            EXPECT(asleep ? CTRACE_THREAD_WAKE() : CTRACE_THREAD_SLEEP(), CTRACE_OK);
            asleep = !asleep;
        } else {
            compare(depth);
            leaf();
        }
    }
}

int main(int argc, char **argv)
{
    srand(atoi(argv[argc - 1]));
    walk(0);
    return 0;
}
