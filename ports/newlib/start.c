/* A program's start, heap and end. */
#include "ports/newlib/hooks.h"

#include <stdlib.h>
#include <string.h>

extern uint8_t payload_address[], payload_data[], payload_end[], payload_heap_bytes[];
extern char **environ;
int main(int count, char **arguments, char **environment);
void __libc_init_array(void);
void __libc_fini_array(void);

struct tp_lent hook_lent;
WEAK void *__dso_handle;

static size_t heap_used, heap_peak;
static const char *given_up;
static int exit_status;

/* The arrays of constructors and destructors leave these nothing to do. */
void _init(void) {}
void _fini(void) {}

void hook_give_up(const char *reason) {
    given_up = reason;
    hook_leave();
}

void _exit(int status) {
    /* As a parent on Linux sees it. */
    exit_status = status & 0xff;
    hook_leave();
}

int _getpid(void) {
    return 1;
}

int _kill(int process, int signal) {
    (void)process;
    (void)signal;
    hook_give_up("the program aborted");
}

/* Few programs check malloc(), and one that does may do less work and still succeed. */
void *_sbrk(ptrdiff_t change) {
    if (heap_used + (size_t)change > (size_t)payload_heap_bytes)
        hook_give_up("the program ran out of heap: raise its `heap_mib` or `full_heap_mib`");
    uint8_t *start = hook_lent.heap + heap_used;
    heap_used += (size_t)change;
    heap_peak = heap_used > heap_peak ? heap_used : heap_peak;
    return start;
}

static void start(void) {
    int count = 0;
    for (struct input *input = NULL; (input = hook_input(ARGUMENT, input));)
        count++;
    /* They are copied, since a program may write to its arguments. */
    char *arguments[count + 1], **next = arguments;
    for (struct input *input = NULL; (input = hook_input(ARGUMENT, input));)
        *next++ = strcpy(__builtin_alloca(input->length + 1), input->bytes);
    *next = NULL;
    atexit(__libc_fini_array);
    __libc_init_array();
    exit(main(count, arguments, environ));
}

size_t hook_run(const struct tp_lent *lent) {
    hook_lent = *lent;
    hook_enter(start, lent->stack_top);
    return heap_peak;
}

static char reason[192];

static void say(const char *lead, const char *text) {
    if (*text) {
        strlcat(reason, lead, sizeof reason);
        strlcat(reason, text, sizeof reason);
    }
}

static const char *fault(void) {
    char digits[4];
    if (given_up)
        say("", given_up);
    else if (exit_status)
        say("the program exited with status ", itoa(exit_status, digits, 10));
    else if (!hook_printed_expected())
        say("", "the program's output lacks the `expect` text");
    else
        return NULL;
    say("; `files` lacks ", hook_missing_file());
    say("; its last line: ", hook_last_line());
    return reason;
}

__attribute__((used, section(".payload_header"))) static const struct tp_payload_header header = {
    .start = payload_address,
    .data = payload_data,
    .end = payload_end,
    .heap_bytes = (uintptr_t)payload_heap_bytes,
    .run = hook_run,
    .fault = fault,
};
