// Loaded into a Redis by LD_PRELOAD. Adds to its wall clock the seconds that the file CLOCK_ERROR_FILE holds, as a
// native 64-bit number. libfaketime cannot do this: it deadlocks with Redis's allocator.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

static volatile int64_t *error_seconds;

__attribute__((constructor)) static void map_the_file(void) {
    error_seconds = mmap(NULL, sizeof *error_seconds, PROT_READ, MAP_SHARED, open(getenv("CLOCK_ERROR_FILE"), O_RDONLY), 0);
}

int gettimeofday(struct timeval *time, void *zone) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    time->tv_sec = now.tv_sec + (error_seconds ? *error_seconds : 0);
    time->tv_usec = now.tv_nsec / 1000;
    return 0;
}
