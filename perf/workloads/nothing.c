/* A program that only starts. perf/start links it with much that it never runs. */
int main(void)
{
    return 0;
}
