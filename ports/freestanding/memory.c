/* The copying and filling that a compiler may call where there is no C library. */
#include <stddef.h>
#include <stdint.h>

/* Volatile, so that the compiler does not turn these loops into calls of themselves. */
typedef volatile uint8_t byte;
typedef volatile uintptr_t __attribute__((may_alias)) word;

void *memcpy(void *to, const void *from, size_t bytes) {
    size_t at = 0;
    for (; at < bytes && ((uintptr_t)to + at) % sizeof(word); at++)
        ((byte *)to)[at] = ((const byte *)from)[at];
    if (((uintptr_t)from + at) % sizeof(word) == 0)
        for (; bytes - at >= sizeof(word); at += sizeof(word))
            *(word *)((byte *)to + at) = *(const word *)((const byte *)from + at);
    for (; at < bytes; at++)
        ((byte *)to)[at] = ((const byte *)from)[at];
    return to;
}

void *memset(void *to, int value, size_t bytes) {
    size_t at = 0;
    if ((uintptr_t)to % sizeof(word) == 0)
        for (; bytes - at >= sizeof(word); at += sizeof(word))
            *(word *)((byte *)to + at) = (uint8_t)value * (UINTPTR_MAX / 0xff);
    for (; at < bytes; at++)
        ((byte *)to)[at] = (uint8_t)value;
    return to;
}
