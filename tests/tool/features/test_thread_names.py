"""Threads have the names that the kernel has for them."""

from support import compile_text, ctrace, report

SOURCE = r"""
    #define _GNU_SOURCE
    #include <pthread.h>
    #include <stdio.h>

    static pthread_t threads[4];
    static pthread_barrier_t barrier;

    static void *work(void *renames)
    {
        if (renames) {
            pthread_setname_np(pthread_self(), "by itself");
            pthread_setname_np(threads[0], "by its child");
        }
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        return NULL;
    }

    int main(void)
    {
        threads[0] = pthread_self();
        pthread_barrier_init(&barrier, NULL, 4);
        pthread_setname_np(threads[0], "inherited");
        for (int i = 1; i < 4; i++)
            pthread_create(&threads[i], NULL, work, i == 3 ? "" : NULL);
        pthread_setname_np(threads[2], "by its parent..");
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < 4; i++) {
            char name[16];
            pthread_getname_np(threads[i], name, sizeof name);
            puts(name);
        }
        /* This takes the descriptor that the names went through. */
        fputs("no name", fopen("file", "w"));
    }"""


def test_whichever_thread_gives_the_name():
    result = ctrace(compile_text(SOURCE, "-static"))
    names = ["by its child", "inherited", "by its parent..", "by itself"]
    assert result.stdout.splitlines() == names
    assert [thread["name"] for thread in sorted(report(result.profile)["threads"], key=lambda t: t["number"])] == names
