"""A pool of threads that counts words in sets and dictionaries, whose order follows the hash seed."""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed


def count_words(job):
    words = [f"w{number % 500}" for number in range(job, job + 2000)]
    random.shuffle(words)
    time.sleep(random.random() / 1000)
    return len(sorted(set(words)))


with ThreadPoolExecutor() as pool:
    jobs = [pool.submit(count_words, job) for job in range(int(sys.argv[1]))]
    print(sum(job.result() for job in as_completed(jobs)))
