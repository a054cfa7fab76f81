/* Rank R calls `step` 1000 * (R + 1) times, and only rank 0 calls `lead`. */
#include <mpi.h>

static volatile long sink;

__attribute__((noinline)) void step(void) { sink++; }
__attribute__((noinline)) void lead(void) { sink--; }

int main(int count, char **arguments)
{
    int rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 1000 * (rank + 1); round++)
        step();
    if (rank == 0)
        lead();
    MPI_Finalize();
    return 0;
}
