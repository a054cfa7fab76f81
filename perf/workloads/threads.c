/* 200 threads that are all alive at once, each sorting numbers between two barriers. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 200, ROUNDS = 25, NUMBERS = 1000 };

static pthread_barrier_t barrier;

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void *work(void *result)
{
    unsigned seed = *(unsigned *)result;
    int numbers[NUMBERS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < NUMBERS; i++)
            numbers[i] = rand_r(&seed);
        qsort(numbers, NUMBERS, sizeof *numbers, compare);
        pthread_barrier_wait(&barrier);
    }
    *(unsigned *)result = numbers[0];
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    unsigned results[THREADS], sum = 0;
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        results[i] = i;
        if (pthread_create(&threads[i], NULL, work, &results[i]))
            return 1;
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        sum += results[i];
    }
    printf("%u\n", sum);
}
