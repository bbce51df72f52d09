/* The image pipeline of the OpenMCZ paper's Figure 4. It needs nothing of a port or of a job. */
#ifndef TP_IMAGE_H
#define TP_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Read a fixed RGB image of 64 by 64, greyscale, resize to 32 by 32, Sobel, and ASCII. */
#define TP_IMAGE_STAGES 5

/* The size of a stage's output. */
size_t tp_image_bytes(uint32_t stage);

/*
 * `in` is the output of the stage before, and must not overlap `out`. Stage 0 ignores it. The last
 * stage ends each row with a newline, and never writes the '@' or the '~' that mark a record.
 */
void tp_image_stage(uint32_t stage, const uint8_t *in, uint8_t *out);

/* Whether this is what the last stage should have written. */
bool tp_image_is_right(const uint8_t *ascii);

#endif
