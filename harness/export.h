/* What ports/outside adds to a program that the user's own build system makes. */
#ifndef TP_EXPORT_H
#define TP_EXPORT_H

/* Fails a job that was damaged on its way, and tells the host which sources these are. */
void tp_check_export(void);

/* Runs one part of `tpbench port check`. */
void tp_conformance(void);

#endif
