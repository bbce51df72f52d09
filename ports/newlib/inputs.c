/* The arguments and files that the runner packed: inputs on word boundaries, then one of kind 0. */
#include "ports/newlib/hooks.h"

__asm__(".pushsection .rodata\n"
        ".balign 4\n"
        "hook_inputs: .incbin \"inputs.bin\"\n"
        ".popsection");
extern struct input hook_inputs;

struct input *hook_next_input(struct input *input) {
    return (struct input *)(input->bytes + (input->length + 4) / 4 * 4);
}

struct input *hook_input(enum input_kind kind, struct input *after) {
    struct input *input = after ? hook_next_input(after) : &hook_inputs;
    while (input->kind && input->kind != kind)
        input = hook_next_input(input);
    return input->kind ? input : NULL;
}
