/*
 * The faults, by userfaultfd. The pages are backed by a file that the probe empties to evict them.
 * A thread of the probe's process serves each fault, since its first is waiting for its turn, or
 * under the planted control is the one that faulted.
 */
#include "ports/linux/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* UFFD_USER_MODE_ONLY, which headers before Linux 5.11 lack. */
#define USER_MODE_ONLY 1

static _Atomic uint32_t faulted;

int linux_watch_faults(const struct linux_offer *offer, uint64_t features, uint64_t mode) {
    struct uffdio_api api = {.api = UFFD_API, .features = features};
    struct uffdio_register pages = {.range = {(uintptr_t)offer->start, LINUX_OFFER_BYTES},
                                    .mode = mode};
    int faults = (int)syscall(SYS_userfaultfd, USER_MODE_ONLY);
    if (faults < 0 || (!ioctl(faults, UFFDIO_API, &api) && !ioctl(faults, UFFDIO_REGISTER, &pages)))
        return faults;
    int cause = errno;
    close(faults);
    errno = cause;
    return -1;
}

static void offer_pages(struct linux_offer *offer) {
    offer->file = (int)syscall(SYS_memfd_create, "tpbench-pages", 0);
    if (offer->file < 0 || ftruncate(offer->file, (off_t)LINUX_OFFER_BYTES))
        tp_skip(linux_because("cannot make a file for the pages; allow memfd_create"));
    offer->start = mmap(NULL, LINUX_OFFER_BYTES, PROT_READ, MAP_SHARED, offer->file, 0);
    if (offer->start == MAP_FAILED)
        tp_skip(linux_because("cannot map the sender's pages; allow it more memory"));
    if ((offer->faults = linux_watch_faults(offer, 0, UFFDIO_REGISTER_MODE_MISSING)) < 0)
        tp_skip(linux_because("cannot use userfaultfd; it needs Linux 5.11 with "
                              "CONFIG_USERFAULTFD, and a seccomp policy that allows it"));
}

static void *serve(void *argument) {
    const struct linux_offer *offer = argument;
    size_t page_bytes = (size_t)getpagesize();
    struct uffd_msg fault;
    while (read(offer->faults, &fault, sizeof fault) == sizeof fault) {
        uintptr_t address = (uintptr_t)fault.arg.pagefault.address & ~(page_bytes - 1);
        /* Noted first, since the sender runs on as soon as it has the page. */
        faulted |= 1u << (address - (uintptr_t)offer->start) / page_bytes / 2;
        struct uffdio_zeropage page = {.range = {address, page_bytes}};
        if (!ioctl(offer->faults, UFFDIO_ZEROPAGE, &page))
            continue;
        /* A fault that a signal interrupted is reported twice. */
        if (errno != EEXIST || ioctl(offer->faults, UFFDIO_WAKE, &page.range))
            break;
    }
    linux_lack_view(linux_because("cannot serve the sender's faults; check the sandbox"));
}

static void start_serving(const struct linux_offer *offer) {
    pthread_t thread;
    if ((errno = pthread_create(&thread, NULL, serve, (void *)offer)))
        tp_skip(linux_because("cannot start the pager's thread; raise `ulimit -u`"));
}

static void evict(const struct linux_offer *offer) {
    int how = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
    if (fallocate(offer->file, how, 0, (off_t)LINUX_OFFER_BYTES))
        linux_lack_view(linux_because("cannot evict the sender's pages; allow fallocate"));
    faulted = 0;
}

static uint64_t read_faults(const struct linux_offer *offer) {
    (void)offer;
    return faulted;
}

const struct linux_view linux_page_faults = {
    .offer = offer_pages, .accept = start_serving, .reset = evict, .read = read_faults};
