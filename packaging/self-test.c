/* The program that packaging/self-test profiles. */
volatile long sink;

static void leaf(void)
{
    sink++;
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        leaf();
    return 3;
}
