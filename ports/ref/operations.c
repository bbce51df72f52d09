/* What the overhead benchmarks time on the reference kernel. */
#include "ports/ref/operations.h"

static const char null_path[] = "/dev/null", zero_path[] = "/dev/zero";
static uint32_t null_file, zero_file;
static struct file_status status;
static char byte;

static uint32_t open_null(void) {
    return must(CALL_OPEN, (uintptr_t)null_path, sizeof null_path - 1, 0);
}

static void open_files(void) {
    null_file = open_null();
    zero_file = must(CALL_OPEN, (uintptr_t)zero_path, sizeof zero_path - 1, 0);
}

static void null(void) {
    must(CALL_NULL, 0, 0, 0);
}

static void read_byte(void) {
    must(CALL_READ_FILE, zero_file, (uintptr_t)&byte, 1);
}

static void write_byte(void) {
    must(CALL_WRITE_FILE, null_file, (uintptr_t)&byte, 1);
}

static void stat_path(void) {
    must(CALL_STAT, (uintptr_t)null_path, sizeof null_path - 1, (uintptr_t)&status);
}

static void stat_descriptor(void) {
    must(CALL_FSTAT, null_file, 0, (uintptr_t)&status);
}

static void open_close(void) {
    must(CALL_CLOSE, open_null(), 0, 0);
}

static void fork_exit(void) {
    must(must(CALL_FORK, 0, 0, 0) ? CALL_END : CALL_JOIN, 0, 0, 0);
}

static void fork_exec(void) {
    must(must(CALL_FORK, 0, 0, 0) ? CALL_EXEC : CALL_JOIN, true, 0, 0);
}

static void message(void) {
    must(CALL_SEND, ENDPOINT_SHARED, 0, 0);
}

static void serve(void) {
    for (;;)
        must(CALL_REPLY_RECEIVE, ENDPOINT_SHARED, 0, 0);
}

static void flush_l1(void) {
    must(CALL_FLUSH, false, 0, 0);
}

static void flush_full(void) {
    must(CALL_FLUSH, true, 0, 0);
}

static void need_clone(void) {
    if (!tp_param("clone", 0))
        tp_skip("this scenario has no kernel clones");
}

static void clone(void) {
    must(CALL_RECLONE, 0, 0, 0);
}

static void destroy(void) {
    must(CALL_DESTROY, 0, 0, 0);
}

const struct tp_operation *port_operations(void) {
    static const struct tp_operation operations[] = {
        {.name = "message", .run = message, .brief = true, .serve = serve},
        {.name = "request",
         .run = ref_answer_request,
         .prepare = ref_prepare_server,
         .serve = ref_make_requests},
        {.name = "flush-l1", .run = flush_l1},
        {.name = "flush-full", .run = flush_full},
        {.name = "clone", .run = clone, .prepare = need_clone, .after = destroy},
        {.name = "destroy", .run = destroy, .prepare = need_clone, .before = clone},
        {.name = "null", .run = null, .brief = true},
        {.name = "read", .run = read_byte, .brief = true, .prepare = open_files},
        {.name = "write", .run = write_byte, .brief = true, .prepare = open_files},
        {.name = "stat", .run = stat_path, .brief = true},
        {.name = "fstat", .run = stat_descriptor, .brief = true, .prepare = open_files},
        {.name = "open-close", .run = open_close, .brief = true},
        {.name = "fork-exit", .run = fork_exit},
        {.name = "fork-exec", .run = fork_exec},
        {.name = "fork-sh", .absent = "the reference kernel has no shell"},
        {0},
    };
    return operations;
}
