/* What a user program sees of the reference kernel. */
#ifndef KERNEL_ABI_H
#define KERNEL_ABI_H

#include <stdint.h>

/*
 * `svc #0` with the call in r7 and its arguments in r0 to r2. It returns a status in r0 and any
 * words in r1 and r2, and keeps every other register.
 */
enum call {
    CALL_SIGNAL,        /* (notification) */
    CALL_POLL,          /* (notification): r1 is whether it had been signalled */
    CALL_WAIT,          /* (notification) */
    CALL_SET_PRIORITY,  /* (priority) */
    CALL_SEND,          /* (endpoint, word, word): waits for the reply's two words */
    CALL_RECEIVE,       /* (endpoint): two words */
    CALL_REPLY,         /* (0, word, word) */
    CALL_ACKNOWLEDGE,   /* (): lets the domain's timer interrupt again */
    CALL_YIELD,         /* (): switches from this domain to itself */
    CALL_MAP,           /* (address, enum page_kind): a zeroed page */
    CALL_SYNC_CODE,     /* (): makes written code visible to the instruction side */
    CALL_RECLONE,       /* (): moves the domain to a new kernel clone */
    CALL_WRITE,         /* (address, length): to the console */
    CALL_SWITCHES,      /* (whether to count from now on, figure): that figure so far */
    CALL_EXIT,          /* (): ends the job for both domains */
    CALL_NULL,          /* () */
    CALL_REPLY_RECEIVE, /* (endpoint, word, word): both in one call */
    CALL_DESTROY,       /* (): the clone that CALL_RECLONE left */
    CALL_FLUSH,         /* (whether the L2 too): only for a domain that is `alone` */
    CALL_OPEN,          /* (path, length): r1 is a descriptor */
    CALL_CLOSE,         /* (descriptor) */
    CALL_READ_FILE,     /* (descriptor, address, length): r1 is the length that was read */
    CALL_WRITE_FILE,    /* (descriptor, address, length): r1 is the length that was written */
    CALL_STAT,          /* (path, length, address of a struct file_status) */
    CALL_FSTAT,         /* (descriptor, 0, address of a struct file_status) */
    CALL_FORK,      /* (): r1 is whether this is the child. A domain that is `alone` may have one */
    CALL_EXEC,      /* (argument): starts the program afresh in the child */
    CALL_END,       /* (): ends the child */
    CALL_JOIN,      /* (): waits until the child has ended */
    CALL_READ_DATA, /* (offset, length): reads that much of the domain's page of kernel data */
    CALL_STEALTH_ALLOCATE, /* (): r1 is the address of a zeroed stealth page */
    CALL_STEALTH_FREE,     /* (address) */
    CALL_EMPTY_L1D,        /* (): cleans and invalidates this core's */
    CALL_DROP_PAGE,        /* (address): takes a page's lines out of the L1-D */
    CALL_MEMORY_LOST,      /* (whether as large pages): r1 is in millionths. Only if `alone` */
    CALL_OFFER,            /* (): maps the pages at USER_OFFERED, which the pager may watch */
    CALL_REALLOCATE,       /* (pages): frees what is at USER_ALLOCATED, and allocates there again */
    CALL_REVOKE,  /* (domain): for the pager. The offered pages fault again, and counts restart */
    CALL_OBSERVE, /* (domain, whether frames): accessed and dirty, or asked for and returned */
    CALLS,
};

enum status { STATUS_OK, STATUS_INVALID, STATUS_NO_MEMORY, STATUS_DENIED };

/* A large page is 1 MiB. */
enum page_kind { PAGE_KIND_DATA, PAGE_KIND_CODE, PAGE_KIND_UNCACHED, PAGE_KIND_LARGE, PAGE_KINDS };

enum { SWITCHES_COUNTED, SWITCH_LONGEST_TICKS, SWITCHES_OVERRUN, SWITCH_FIGURES };

/* A domain's two notifications. Its timer's interrupt signals the second. */
enum { NOTIFICATION_OWN, NOTIFICATION_TIMER, NOTIFICATIONS };

/* The one endpoint, which joins the domains. */
enum { ENDPOINT_SHARED, ENDPOINTS };

#define PRIORITIES 32
/* A job, with the NUL that ends it. */
#define JOB_BYTES 2048

struct cache_shape {
    uint32_t bytes, ways, line_bytes;
};

struct file_status {
    uint32_t number, bytes;
};

/* A program starts with the address of this in r0, and in r1 zero or the argument of CALL_EXEC. */
struct boot_info {
    uint32_t domain;
    uint32_t core;
    /* Whether each domain has a core to itself, so that none is ever preempted. */
    uint32_t concurrent;
    /* The low word of the global timer where the cycle counter does not count, and otherwise 0. */
    const volatile uint32_t *spare_counter;
    /* The registers of the domain's own EPIT. */
    volatile uint32_t *timer;
    struct cache_shape l1d, l1i, l2;
    /* How much of the L2 the domain's colours and ways come to. */
    uint32_t own_l2_bytes;
    char job[JOB_BYTES];
};

#define USER_STEALTH 0x30f10000u
#define MOST_STEALTH_PAGES 16
#define USER_OFFERED 0x30f20000u
#define OFFERED_PAGES 8
#define USER_ALLOCATED 0x30f30000u
#define MOST_ALLOCATED_PAGES 128

/* Where a program may map pages. */
#define USER_HEAP 0x31000000u
#define USER_END 0x40000000u

#endif
