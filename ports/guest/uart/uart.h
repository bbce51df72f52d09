/* The consoles of a guest, and what their drivers need of each instruction set. */
#ifndef TP_UART_H
#define TP_UART_H

#include "ports/guest/guest.h"

struct uart {
    /* The job's word for it. */
    const char *name;
    /* May be NULL. */
    void (*start)(void);
    void (*put)(char character);
    /* -1 if nothing has come. NULL if nothing can. */
    int (*get)(void);
};

/* None sets the baud rate, which is the firmware's or the hypervisor's to choose. */
extern const struct uart uart_16550, uart_16550_32, uart_pl011;

/* The chosen console's first register. */
extern uintptr_t uart_address;

/* Ends the job with a trap's cause, as the processor numbers it, and the instruction's address. */
_Noreturn void guest_trapped(uint64_t cause, uint64_t address);

/* ---- What each instruction set gives ---- */

/* The first is for a job that names none. The list ends with NULL. */
extern const struct uart *const guest_uarts[];
extern const uintptr_t guest_usual_uart_address;

/* Maps the memory that the job names, unless the start-up code has mapped everything. */
void guest_map_job(void);

/* Maps the page of these registers uncached. False if it is out of reach. */
bool guest_map_device(uintptr_t address);

/* Registers of one byte. A folder gives these only if they may be I/O ports, as on x86. */
uint8_t guest_read_byte(uintptr_t address);
void guest_write_byte(uintptr_t address, uint8_t value);

#endif
