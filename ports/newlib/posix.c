/*
 * POSIX threads for a program that has only one, and the few other calls that newlib declares but
 * leaves out. They are defined without their headers, which differ between toolchains.
 */
#include "ports/newlib/hooks.h"

#include <errno.h>
#include <malloc.h>

#define SUCCEEDS(name)                                                                             \
    WEAK int name(void) {                                                                          \
        return 0;                                                                                  \
    }
#define NEEDS_THREADS(name)                                                                        \
    WEAK int name(void) {                                                                          \
        hook_give_up("the program needs a second thread, for " #name);                             \
    }

SUCCEEDS(pthread_self)
SUCCEEDS(pthread_join)
SUCCEEDS(pthread_mutex_init)
SUCCEEDS(pthread_mutex_destroy)
SUCCEEDS(pthread_mutex_lock)
SUCCEEDS(pthread_mutex_unlock)
SUCCEEDS(pthread_cond_init)
SUCCEEDS(pthread_cond_destroy)
SUCCEEDS(pthread_cond_signal)
SUCCEEDS(pthread_cond_broadcast)
SUCCEEDS(pthread_barrier_destroy)
SUCCEEDS(sem_destroy)
NEEDS_THREADS(pthread_create)
NEEDS_THREADS(pthread_cond_wait)

WEAK int pthread_barrier_init(void *barrier, const void *attributes, unsigned threads) {
    (void)barrier;
    (void)attributes;
    if (threads > 1)
        hook_give_up("the program needs a second thread, for its barrier");
    return 0;
}

/* Returns PTHREAD_BARRIER_SERIAL_THREAD. */
WEAK int pthread_barrier_wait(void) {
    return -1;
}

WEAK int sem_init(unsigned *count, int shared, unsigned value) {
    (void)shared;
    *count = value;
    return 0;
}

WEAK int sem_post(unsigned *count) {
    ++*count;
    return 0;
}

WEAK int sem_wait(unsigned *count) {
    if (!*count)
        hook_give_up("the program needs a second thread, for sem_wait");
    --*count;
    return 0;
}

WEAK int getpagesize(void) {
    return 4096;
}

WEAK int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    *memory = memalign(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}
