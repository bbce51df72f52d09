/* Stealth memory (Kim, Peinado and Mainar-Ruiz, 2012). docs/stealth.md describes it. */
#ifndef KERNEL_STEALTH_H
#define KERNEL_STEALTH_H

#include "kernels/sabre/defences/defences.h"

/* The last colours are the cores', one each. */
static inline uint32_t stealth_colour(uint32_t core) {
    return all_colours() - CORES + core;
}

/* stealth.c */
void start_stealth(void);
/* Reads every line of this core's stealth pages, and this domain's last. */
void reload_stealth(const struct domain *domain);
/* Has the L2 see a read of every line of a core's stealth pages. */
void refresh_stealth(uint32_t core);
uint32_t stealth_pages_on(uint32_t core);
bool call_stealth_allocate(struct thread *thread);
bool call_stealth_free(struct thread *thread);

/* alerts.c */
void start_alerts(void);
/* Whether the next frame of this thread's pool has a core's colour, and may be given out. */
bool next_frame_is_guarded(const struct thread *thread);
bool map_guarded(struct thread *thread, uintptr_t address);
/* Whether a fault was an alert. The thread may then try again. */
bool take_alert(struct thread *thread, uintptr_t address);

#endif
