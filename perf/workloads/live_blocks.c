/* Holds as many small blocks at once as its argument says, and then frees them. */
#include <stdlib.h>

int main(int count, char **arguments)
{
    void **list = NULL;
    for (long left = count > 1 ? atol(arguments[1]) : 0; left > 0; left--) {
        void **block = malloc(left % 3 ? 16 : 40);
        *block = list;
        list = block;
    }
    while (list) {
        void **next = *list;
        free(list);
        list = next;
    }
    return 0;
}
