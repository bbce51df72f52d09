/* A guest with no colours may have any page. */
#include "guests.h"

struct config config = GUESTS(0, 0);
