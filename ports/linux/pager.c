/*
 * The probe as the pager of its own child, or of itself under the planted control. It uses only
 * what Linux gives any user. page-faults.c, page-bits.c and page-frames.c each have one view.
 */
#include "ports/linux/pager.h"
#include "harness/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static const struct linux_view *const views[] = {
    [TP_PAGE_FAULTS] = &linux_page_faults,
    [TP_PAGE_BITS] = &linux_page_bits,
    [TP_PAGE_FRAMES] = &linux_page_frames,
};

static struct linux_offer offered = {.faults = -1, .file = -1}, accepted;
static _Atomic bool observing;

/* Carries the offer and its descriptors. Each end is closed once it has. */
static int post[2], post_errno;

union descriptors {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(2 * sizeof(int))];
};

void linux_prepare_pager(void) {
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, post))
        post_errno = errno;
}

void linux_lack_view(const char *reason) {
    if (!observing)
        tp_skip(reason);
    fprintf(stderr, "%s\n", reason);
    port_exit(false);
}

static _Noreturn void lack_post(void) {
    errno = post_errno ? post_errno : errno;
    tp_skip(linux_because("cannot pass descriptors to the pager; allow Unix sockets"));
}

void port_offer_pages(enum tp_page_view view) {
    if (views[view]->offer)
        views[view]->offer(&offered);
    int descriptors[] = {offered.faults, offered.file};
    size_t count = offered.faults < 0 ? 0 : offered.file < 0 ? 1 : 2, bytes = count * sizeof(int);
    union descriptors control = {
        .header = {.cmsg_len = CMSG_LEN(bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), descriptors, bytes);
    struct msghdr message = {.msg_iov = &(struct iovec){&offered.start, sizeof offered.start},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = count ? CMSG_SPACE(bytes) : 0};
    if (post_errno || sendmsg(post[1], &message, 0) < 0)
        lack_post();
    close(post[1]);
    /* The probe now holds the only copies, so no fault can wait for a pager that has gone. */
    while (count)
        close(descriptors[--count]);
}

volatile uint8_t *port_offered_page(uint32_t page) {
    return linux_offered_page(&offered, page);
}

/* The domains have met since the offer was made, so there is nothing to wait for. */
static void receive_offer(void) {
    int descriptors[] = {-1, -1};
    union descriptors control;
    struct msghdr message = {.msg_iov = &(struct iovec){&accepted.start, sizeof accepted.start},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (post_errno || recvmsg(post[0], &message, 0) < 0)
        lack_post();
    if (message.msg_flags & MSG_CTRUNC)
        tp_skip("the kernel withheld the sender's descriptors; check `ulimit -n` and the sandbox");
    close(post[0]);
    if (CMSG_FIRSTHDR(&message))
        memcpy(descriptors, CMSG_DATA(&control.header), control.header.cmsg_len - CMSG_LEN(0));
    accepted.faults = descriptors[0];
    accepted.file = descriptors[1];
}

void port_pager_reset(enum tp_page_view which) {
    const struct linux_view *view = views[which];
    if (!observing) {
        receive_offer();
        if (view->accept)
            view->accept(&accepted);
        /* Whatever is refused is refused here, and skips the job. */
        view->read(&accepted);
    }
    if (view->reset)
        view->reset(&accepted);
    observing = true;
}

uint64_t port_pager_read(enum tp_page_view view) {
    return views[view]->read(&accepted);
}

static int observed_folder(void) {
    static int folder = -1;
    if (folder >= 0)
        return folder;
    if (linux_is_emulated())
        tp_skip("under an emulator of user mode, /proc shows the emulator's pages; use a device");
    /* In the /proc of another PID namespace, the child's number would be a stranger's. */
    char path[32] = "";
    if (readlink("/proc/self", path, sizeof path - 1) < 0 || atoi(path) != getpid())
        tp_skip("/proc is missing, or belongs to another PID namespace; mount this one's there");
    snprintf(path, sizeof path, "/proc/%d", tp_job.role == TP_PLANTED ? getpid() : linux_sender());
    if ((folder = open(path, O_RDONLY | O_DIRECTORY)) < 0)
        tp_skip(linux_because("/proc hides the sender from its parent; check the sandbox"));
    return folder;
}

int linux_open_observed(const char *name, int flags) {
    int file = openat(observed_folder(), name, flags);
    if (file < 0) {
        char reason[128];
        snprintf(reason, sizeof reason,
                 "cannot open /proc/PID/%s; it needs CONFIG_PROC_PAGE_MONITOR, and a sandbox that "
                 "allows it",
                 name);
        linux_lack_view(linux_because(reason));
    }
    return file;
}

uint64_t linux_read_smaps(const char *field, const struct linux_offer *offer, uint64_t *pages_kib) {
    static char *line;
    static size_t line_bytes;
    /* Opened afresh, since a rewound stream may answer from its buffer. */
    FILE *smaps = fdopen(linux_open_observed("smaps", O_RDONLY), "r");
    if (!smaps)
        tp_fail("out of memory");
    uint64_t total_kib = 0;
    uintptr_t mapping = 0;
    uint32_t pages_found = 0;
    size_t length = strlen(field);
    while (getline(&line, &line_bytes, smaps) > 0) {
        /* A field's name starts with a capital, and a mapping's address does not. */
        if (*line < 'A' || *line > 'Z')
            mapping = (uintptr_t)strtoumax(line, NULL, 16);
        if (strncmp(line, field, length))
            continue;
        uint64_t kib = strtoumax(line + length, NULL, 10);
        total_kib += kib;
        if (pages_kib && pages_found < TP_PAGED_PAGES &&
            mapping == (uintptr_t)linux_offered_page(offer, pages_found))
            pages_kib[pages_found++] = kib;
    }
    bool whole = !ferror(smaps) && (pages_kib ? pages_found == TP_PAGED_PAGES : total_kib > 0);
    fclose(smaps);
    if (!whole)
        linux_lack_view("/proc/PID/smaps does not account for the sender's pages; run it outside "
                        "any sandbox that imitates /proc");
    return total_kib;
}
