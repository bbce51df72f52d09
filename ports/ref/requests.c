/*
 * A file server and its client, after DKMM's ApacheBench test. The kernel has no network and no
 * disk: a request is a message, the file is /dev/zero, and the connection is /dev/null.
 */
#include "ports/ref/operations.h"
#include "workloads/workload.h"

/* The most that the kernel reads in one call. */
#define CHUNK_BYTES 4096

static const char file_path[] = "/dev/zero", connection_path[] = "/dev/null";
static uint32_t connection;
static uintptr_t chunk;

void ref_prepare_server(void) {
    chunk = (uintptr_t)tp_memory(CHUNK_BYTES, TP_SMALL_PAGES);
    connection = must(CALL_OPEN, (uintptr_t)connection_path, sizeof connection_path - 1, 0);
}

void ref_answer_request(void) {
    struct file_status status;
    uint32_t wanted = must(CALL_RECEIVE, ENDPOINT_SHARED, 0, 0), sent = 0;
    uint32_t file = must(CALL_OPEN, (uintptr_t)file_path, sizeof file_path - 1, 0);
    must(CALL_FSTAT, file, 0, (uintptr_t)&status);
    while (sent < wanted) {
        uint32_t left = wanted - sent;
        uint32_t got = must(CALL_READ_FILE, file, chunk, left < CHUNK_BYTES ? left : CHUNK_BYTES);
        if (!got || must(CALL_WRITE_FILE, connection, chunk, got) != got)
            tp_fail("the server could not send the whole body");
        sent += got;
    }
    must(CALL_CLOSE, file, 0, 0);
    must(CALL_REPLY, 0, sent, 0);
}

void ref_make_requests(void) {
    uint32_t bytes = tp_variant_bytes();
    for (;;)
        if (must(CALL_SEND, ENDPOINT_SHARED, bytes, 0) != bytes)
            tp_fail("the client got a body of another length than it asked for");
}
