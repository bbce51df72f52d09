/* What both ends of `return-stack` share. */
#ifndef TP_RETURNS_H
#define TP_RETURNS_H

/* At least as many as the return stacks that we know of hold. */
#define TP_RETURNS 64

#endif
