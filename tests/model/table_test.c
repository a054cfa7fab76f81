/* Random puts and removals, against a plain array. */
#include "model/table.h"

#include <assert.h>
#include <stdlib.h>

enum { SIDE = 48, STEPS = 200000 };

int main(void)
{
    static char values[SIDE];
    static void *expected[SIDE][SIDE];
    Table table = {0};
    size_t count = 0;
    for (int step = 0; step < STEPS; step++) {
        int first = rand() % SIDE, second = rand() % SIDE;
        assert(table_get(&table, first, second) == expected[first][second]);
        count -= expected[first][second] != NULL;
        expected[first][second] = rand() % 2 ? &values[rand() % SIDE] : NULL;
        if (expected[first][second])
            table_put(&table, first, second, expected[first][second]);
        else
            table_remove(&table, first, second);
        count += expected[first][second] != NULL;
        assert(table.count == count);
    }
    table_clear(&table);
    assert(!table_get(&table, 0, 0));
    return 0;
}
