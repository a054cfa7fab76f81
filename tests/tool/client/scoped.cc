#include <ctrace.h>

extern "C" {
__attribute__((noinline)) void leaf()
{
    __asm__ volatile("");
}

__attribute__((noinline)) void thrower()
{
    CTRACE_LABEL_SCOPE("throwing");
    leaf();
    throw 1;
}
}

int main()
{
    CTRACE_LABEL_SCOPE("outer");
    for (int i = 0; i < 3; i++) {
        try {
            CTRACE_PAUSE_SCOPE();
            CTRACE_LABEL_SCOPE("trying");
            thrower();
        } catch (int) {
            leaf();
        }
    }
    /* Each pause has ended if this one is the outermost. */
    return CTRACE_RESUME_THREADS() != CTRACE_ERROR_UNBALANCED;
}
