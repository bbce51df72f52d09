/* Files: the manifest's are read from memory, and what is written to any other is dropped. */
#include "ports/newlib/hooks.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_FILES 32

enum use { CLOSED, READING, PRINTING, DROPPING };

static struct file {
    enum use use;
    const struct input *contents;
    off_t at;
} files[MOST_FILES] = {{.use = READING}, {.use = PRINTING}, {.use = PRINTING}};

static char missing[64];

const char *hook_missing_file(void) {
    return missing;
}

static int refuse(int error) {
    errno = error;
    return -1;
}

static struct file *file_of(int number) {
    if (number < 0 || number >= MOST_FILES || files[number].use == CLOSED)
        return NULL;
    if (files[number].use == READING && !files[number].contents)
        files[number].contents = hook_input(STDIN, NULL);
    return &files[number];
}

static off_t length_of(const struct file *file) {
    return file->contents ? (off_t)file->contents->length : 0;
}

static const char *plain(const char *path) {
    while (!strncmp(path, "./", 2))
        path += 2;
    return path;
}

static const struct input *contents_of(const char *path) {
    for (struct input *name = NULL; (name = hook_input(FILE_NAME, name));)
        if (!strcmp(plain(name->bytes), plain(path)))
            return hook_next_input(name);
    return NULL;
}

int _open(const char *path, int flags, ...) {
    struct file opened = {.use = DROPPING};
    if ((flags & O_ACCMODE) == O_RDONLY) {
        opened = (struct file){.use = READING, .contents = contents_of(path)};
        if (!opened.contents) {
            strlcpy(missing, path, sizeof missing);
            return refuse(ENOENT);
        }
    }
    for (int number = 0; number < MOST_FILES; number++)
        if (files[number].use == CLOSED) {
            files[number] = opened;
            return number;
        }
    return refuse(EMFILE);
}

int _close(int number) {
    struct file *file = file_of(number);
    if (!file)
        return refuse(EBADF);
    file->use = CLOSED;
    return 0;
}

int _read(int number, void *bytes, size_t count) {
    struct file *file = file_of(number);
    if (!file || file->use == PRINTING)
        return refuse(EBADF);
    if (file->use == DROPPING)
        hook_give_up("the program reads a file that it opened for writing, which is not kept");
    if (file->at >= length_of(file))
        return 0;
    size_t left = (size_t)(length_of(file) - file->at);
    count = count < left ? count : left;
    memcpy(bytes, file->contents->bytes + file->at, count);
    file->at += (off_t)count;
    return (int)count;
}

int _write(int number, const void *bytes, size_t count) {
    struct file *file = file_of(number);
    if (!file || file->use == READING)
        return refuse(EBADF);
    if (file->use == PRINTING)
        hook_print(number == STDERR_FILENO, bytes, count);
    file->at += (off_t)count;
    return (int)count;
}

off_t _lseek(int number, off_t offset, int whence) {
    struct file *file = file_of(number);
    if (!file)
        return refuse(EBADF);
    offset += whence == SEEK_CUR ? file->at : whence == SEEK_END ? length_of(file) : 0;
    return offset < 0 ? refuse(EINVAL) : (file->at = offset);
}

static int describe(const struct file *file, struct stat *status) {
    *status = (struct stat){.st_mode = S_IFREG | 0644, .st_size = length_of(file)};
    return 0;
}

int _fstat(int number, struct stat *status) {
    struct file *file = file_of(number);
    return file ? describe(file, status) : refuse(EBADF);
}

int _stat(const char *path, struct stat *status) {
    struct file file = {.contents = contents_of(path)};
    return file.contents ? describe(&file, status) : refuse(ENOENT);
}

int _isatty(int number) {
    (void)number;
    errno = ENOTTY;
    return 0;
}

int _unlink(const char *path) {
    return contents_of(path) ? refuse(EROFS) : 0;
}

int _link(const char *from, const char *to) {
    (void)from;
    (void)to;
    return refuse(EROFS);
}
