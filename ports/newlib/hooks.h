/* What the hooks under newlib share. Their names must not collide with a program's. */
#ifndef TP_HOOKS_H
#define TP_HOOKS_H

#include "ports/newlib/payload.h"

/* A program may bring its own. */
#define WEAK __attribute__((weak))

/* start.c */
extern struct tp_lent hook_lent;
/* Ends the run as a failure, whatever the program would have made of an error. */
_Noreturn void hook_give_up(const char *reason);

/* stack.S */
void hook_enter(void (*function)(void), void *stack_top);
/* Returns from hook_enter(). */
_Noreturn void hook_leave(void);

/* inputs.c. A file's name is followed by its contents. */
enum input_kind { ARGUMENT = 'a', EXPECTED = 'e', STDIN = 's', FILE_NAME = 'n' };

struct input {
    uint32_t kind;
    uint32_t length;
    /* Followed by a NUL. */
    char bytes[];
};

/* The first input of a kind, or the next after one. NULL if there is none. */
struct input *hook_input(enum input_kind kind, struct input *after);
struct input *hook_next_input(struct input *input);

/* files.c: the last name that the program could not open, or "". */
const char *hook_missing_file(void);

/* output.c */
void hook_print(bool is_error, const char *bytes, size_t count);
bool hook_printed_expected(void);
const char *hook_last_line(void);

#endif
