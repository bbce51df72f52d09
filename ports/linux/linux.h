/* What the files of the Linux port share. */
#ifndef TP_LINUX_H
#define TP_LINUX_H

#include "ports/port.h"

/* Takes this domain's ends of the two token pipes. The sender returns at its first turn. */
void linux_join_turns(enum tp_domain domain, int from_other, int to_other);

/* Switches on the mitigations that the job names, or skips the job. */
void linux_apply_mitigations(void);

void linux_open_objects(void);
void linux_report_timer(void);

/* An argument with which this program exits at once. */
#define LINUX_ONLY_EXIT "--exit"

/* counter.c: takes the job's `counter`, or else the best. It comes before the domains part. */
void linux_choose_counter(void);
uint64_t linux_counter_hz(void);

/* Whether it ran to its end, and met no instruction that user mode is denied. */
bool linux_survives(void (*attempt)(void));

/* self.c: whether an emulator of user mode, such as qemu-aarch64, runs this program. */
bool linux_is_emulated(void);

/* The words that start this program again with one argument, and NULL. A shell can run them too. */
char **linux_self_command(char *argument);

/* describe.c: prints what the kernel says of itself and the machine. */
#define LINUX_DESCRIBE "--describe"
void linux_describe(void);

/* The CRC-32 that ends each line of a description, and each order to the agent. */
uint32_t linux_checksum(const char *text, size_t length);

/* agent.c: runs jobs for a host at the other end of standard input, then removes this program. */
#define LINUX_AGENT "--agent"
_Noreturn void linux_agent(void);

/* Starts a child that ends with the probe. Returns whether this is the probe. */
bool linux_fork(void);

/* In the probe: the sender's process. */
int linux_sender(void);

/* The processor time of a process, or of this one for 0. */
double linux_seconds_of(int process);

/* Keeps this process on that core. */
void linux_pin(uint64_t core);

/* neighbours.c, in the probe: what else ran from the start of a batch to its end, and in all. */
void linux_begin_watch(void);
void linux_end_watch(void);
void linux_report_neighbours(void);

/* pager.c: it comes before the domains part. */
void linux_prepare_pager(void);

/* ipc.c: each call goes to a child of the probe, and back. */
void linux_start_pipe_server(void);
void linux_call_by_pipe(void);
void linux_start_futex_server(void);
void linux_call_by_futex(void);

/* program.c: the user's program, which the arguments after the job describe. */
extern char **linux_program_arguments;
void linux_prepare_program(void);
void linux_before_program(void);
void linux_run_program(void);
void linux_after_program(void);

/* Ends the program and all that it started. A signal handler may call it. */
void linux_end_programs(void);

/* The reason, followed by what errno says. */
const char *linux_because(const char *reason);

#endif
