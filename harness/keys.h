/* Finds the words `key=value` of a job, for the harness and for kernels that read their own. */
#ifndef TP_KEYS_H
#define TP_KEYS_H

#include <stddef.h>
#include <stdint.h>

/* What follows `prefix` in `text`, or NULL if it does not start so. */
static inline const char *tp_after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

/* Where the key's value starts, or NULL. The job stops at `end`, or at a NUL. */
static inline const char *tp_value_in(const char *job, char end, const char *key) {
    for (const char *at = job; *at && *at != end; at++) {
        const char *rest = at == job || at[-1] == ' ' ? tp_after(at, key) : NULL;
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

/* An absent key gives the fallback, and a word gives 0. */
static inline uint64_t tp_number_in(const char *job, char end, const char *key, uint64_t fallback) {
    const char *digit = tp_value_in(job, end, key);
    if (!digit)
        return fallback;
    uint64_t value = 0;
    for (; *digit >= '0' && *digit <= '9'; digit++)
        value = value * 10 + (uint64_t)(*digit - '0');
    return value;
}

#endif
