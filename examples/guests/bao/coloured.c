/* Alternate colours halve the cache, however many of them Bao finds. */
#include "guests.h"

struct config config = GUESTS(0x5555555555555555, 0xaaaaaaaaaaaaaaaa);
