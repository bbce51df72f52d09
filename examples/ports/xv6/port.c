/*
 * A port to xv6 on RISC-V: two processes on its one hart, which pass a token through pipes. The
 * program's image must be writable and executable, since xv6 maps nothing else that way.
 */
#include "arch/arch.h"

/* The system calls that it makes. */
int fork(void), pipe(int *), getpid(void), uptime(void), sleep(int), wait(int *), close(int);
int read(int, void *, int), write(int, const void *, int);
char *sbrk(int);
_Noreturn int exit(int);

#define PAGE_BYTES 4096
#define MOST_BYTES (32 << 20)

static enum tp_domain self;
static int incoming, outgoing;
static tp_ticks slice_ticks, slice_start;

tp_ticks port_now(void) {
    return arch_counter();
}

const char *port_counter_name(void) {
    return arch_counter_name;
}

/* Nothing tells a process the other sizes, so the target file has them. */
void port_geometry(struct tp_geometry *geometry) {
    geometry->page_bytes = PAGE_BYTES;
}

static size_t whole_pages(size_t bytes) {
    return (bytes + PAGE_BYTES - 1) & -(size_t)PAGE_BYTES;
}

/* The heap starts at a page's edge, and the kernel zeroes and maps it as it grows. */
void *port_memory(size_t bytes, enum tp_backing backing) {
    (void)backing;
    char *memory = bytes <= MOST_BYTES ? sbrk((int)whole_pages(bytes)) : NULL;
    return memory == (char *)-1 ? NULL : memory;
}

/* The token is the time at which the next slice starts. */
static void take_token(void) {
    if (read(incoming, &slice_start, sizeof slice_start) != sizeof slice_start)
        port_exit(true);
}

static void pass_token(tp_ticks now) {
    write(outgoing, &now, sizeof now);
    take_token();
}

struct tp_switch port_end_turn(void) {
    tp_ticks left;
    do
        left = port_now();
    while (left - slice_start < slice_ticks);
    pass_token(left);
    return (struct tp_switch){left, port_now()};
}

bool port_rendezvous(void) {
    pass_token(port_now());
    return true;
}

uint32_t port_core(void) {
    return 0;
}

/* Only the domain with the token runs, so no line is broken into. */
void port_write(const char *line, size_t length) {
    write(1, line, (int)length);
}

void port_exit(bool success) {
    exit(!success);
}

uint32_t port_capabilities(void) {
    return TP_CAN_EXECUTE | TP_CAN_SYSCALL | TP_CAN_PAGE;
}

void *port_code(size_t bytes) {
    static _Alignas(PAGE_BYTES) uint8_t arena[1 << 20];
    static size_t used;
    if (bytes > sizeof arena - used)
        return NULL;
    used += whole_pages(bytes);
    return arena + used - whole_pages(bytes);
}

void port_code_ready(void *code, size_t bytes) {
    (void)code, (void)bytes;
    __asm__ volatile("fence.i" ::: "memory");
}

/* There are no signals or priorities, so three calls with different paths stand in. */
void port_syscall(enum tp_syscall call) {
    call == TP_SIGNAL ? sleep(0) : call == TP_SET_PRIORITY ? uptime() : getpid();
}

/* The console holds only a short line, so the job comes in several and ends with an empty one. */
static const char *ask_for_job(void) {
    static char job[1024];
    for (int length = 0, got = 2; got > 1; length += got) {
        write(1, "job? ", 5);
        if ((got = read(0, job + length, (int)sizeof job - 1 - length)) > 0)
            job[length + got - 1] = ' ';
    }
    return job;
}

static void start(void) {
    const char *job = ask_for_job();
    int pipes[2][2];
    if (pipe(pipes[TP_PROBE]) || pipe(pipes[TP_SENDER]))
        exit(1);
    self = fork() ? TP_PROBE : TP_SENDER;
    incoming = pipes[self][0];
    outgoing = pipes[!self][1];
    close(pipes[self][1]);
    tp_load_job(job, self);
    slice_ticks = tp_param("slice_ticks", 0);
    if (self == TP_SENDER)
        take_token();
    tp_main();
}

/* A process gets one page of stack, which is too little. */
int main(void) {
    static _Alignas(16) uint8_t stack[64 << 10];
    __asm__ volatile("mv sp, %0; jr %1" : : "r"(stack + sizeof stack), "r"(start) : "memory");
    __builtin_unreachable();
}
