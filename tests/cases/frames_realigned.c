/* Frames that are realigned, probed page by page, and grown by a variable-length array, all at once.
 * True tree: main;aligned;large;leaf;burn and main;aligned;leaf;burn. */
#include "case.h"

FRAME void leaf(volatile char *memory) { *memory = 1; burn(100); }

FRAME void large(void)
{
    char room[200000];
    leaf(room);
}

FRAME void aligned(int size, int a, int b, int c, int d, int e, int on_stack)
{
    _Alignas(4096) char fixed[64];
    for (int i = 0; i < on_stack; i++) {
        char variable[size * (i + 1)];
        leaf(variable);
    }
    leaf(fixed);
    large();
}

int main(void)
{
    for (int i = 0; i < 10; i++)
        aligned(1 << 2 * i, 0, 0, 0, 0, 0, 2);
    CHECK(burned == 4000);
    return 0;
}
