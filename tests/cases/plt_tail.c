/* Reaches a shared library by a tail call through a lazily bound PLT entry, ten times.
 * True tree: main;client;library_entry;library_inner;burn, and main;afterwards;burn. */
#include "case.h"

unsigned long library_entry(void);

FRAME unsigned long client(void) { return library_entry(); }
FRAME void afterwards(void) { burn(1); }

int main(void)
{
    for (unsigned long i = 1; i <= 10; i++) {
        CHECK(client() == i * 1000);
        afterwards();
    }
    return 0;
}
