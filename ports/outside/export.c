#include "harness/export.h"

#include "harness/job.h"

/* In stamp.c, which the export writes. */
extern const uint64_t tp_export_stamp;

/* FNV-1a of all but the first word. Spaces do not count, since a console may add some. */
static uint32_t sum_of(const char *text) {
    uint32_t sum = 0x811c9dc5;
    while (*text == ' ')
        text++;
    while (*text > ' ')
        text++;
    for (; *text; text++)
        if (*text > ' ')
            sum = (sum ^ (uint8_t)*text) * 0x01000193;
    return sum;
}

/* A job that has lost a key would measure no defence under a defence's name. */
void tp_check_export(void) {
    if (tp_param("sum", UINT64_MAX) != sum_of(tp_job_text()))
        tp_fail("the job was cut short or changed on its way to tp_load_job; give it a buffer of "
                "1024 bytes, or type it in shorter lines");
    if (tp_job.domain == TP_PROBE && (tp_job.role == TP_SURVEY || tp_job.role == TP_CONFORMANCE))
        tp_fact("export", tp_export_stamp);
}
