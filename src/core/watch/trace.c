/* KPORT_TRACE: Chrome's trace format, with a process for each device and a thread for each queue. */
#include "json.h"
#include "os/file.h"
#include "os/thread.h"
#include "span.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

/* A name is at most 1024 bytes, and each may take six. */
enum { FULL_BYTES = 64 << 10, MOST_EVENT_BYTES = 16 << 10 };

static const char ending[] = "\n]}\n";
static char buffer[FULL_BYTES + MOST_EVENT_BYTES];
static size_t used;
static int file = -1, device_count;
static const kp_device **devices; /* in the order of their ids */
static uint64_t queue_count;
static bool is_seekable;
static int64_t origin_ns;

__attribute__((format(printf, 1, 2))) static void put(const char *format, ...) {
    va_list values;
    va_start(values, format);
    used += (size_t)vsnprintf(buffer + used, sizeof buffer - used, format, values);
    va_end(values);
}

static void put_string(const char *text) {
    used = (size_t)(kp_put_json(buffer + used, text) - buffer);
}

/* Not with %f, which follows the program's locale. */
static void put_microseconds(const char *key, int64_t ns) {
    ns = ns > 0 ? ns : 0;
    put(",\"%s\":%" PRId64 ".%03d", key, ns / 1000, (int)(ns % 1000));
}

/* Each write ends the JSON, and the next writes over that, so a crash leaves a whole file. */
void kp_trace_flush(bool is_last) {
    if (file < 0 || (!used && (is_seekable || !is_last)))
        return;
    if (is_seekable || is_last)
        put("%s", ending);
    if (!kp_write_all(file, buffer, used)) {
        kp_say("KPORT_TRACE: the trace ends here: %s", strerror(errno));
        close(file);
        file = -1;
    }
    if (is_seekable && file >= 0)
        lseek(file, 1 - (off_t)sizeof ending, SEEK_CUR);
    used = 0;
}

static int open_locked(const char *path) {
    int fd = kp_above_stdio(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
        return fd;
    close(fd);
    errno = EWOULDBLOCK;
    return -1;
}

kp_status kp_trace_open(const char *path) {
    char name[PATH_MAX];
    const char *mark = strstr(path, "%p");
    if (mark)
        snprintf(name, sizeof name, "%.*s%d%s", (int)(mark - path), path, getpid(), mark + 2);
    else
        snprintf(name, sizeof name, "%s", path);
    file = open_locked(name);
    /* Another process, as a rule another rank, has that file. */
    if (file < 0 && errno == EWOULDBLOCK) {
        kp_append(name, sizeof name, ".%d", getpid());
        file = open_locked(name);
    }
    if (file < 0)
        return kp_fail(KP_ERR_IO, "KPORT_TRACE: cannot write %s: %s", name, strerror(errno));
    struct stat info;
    is_seekable = !fstat(file, &info) && S_ISREG(info.st_mode) && !ftruncate(file, 0);
    origin_ns = kp_now_ns();
    put("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    kp_trace_flush(false);
    return KP_OK;
}

static void put_name(const char *what, const kp_timeline *timing, const char *name) {
    put("{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%d,\"tid\":%" PRIu64 ",\"args\":{\"name\":", what,
        timing->device_trace_id, timing->trace_id);
    put_string(name);
    put("}},\n");
}

/* 0 if there is no memory to note a new one. */
static int id_of(const kp_device *device) {
    for (int i = 0; i < device_count; i++)
        if (devices[i] == device)
            return i + 1;
    void *more = realloc((void *)devices, (size_t)(device_count + 1) * sizeof(void *));
    if (!more)
        return 0;
    devices = (const kp_device **)more;
    devices[device_count] = device;
    return ++device_count;
}

static void introduce(kp_timeline *timing) {
    const kp_device_info *info = &timing->queue->device->info;
    char name[256];
    int known = device_count;
    timing->trace_id = ++queue_count;
    timing->device_trace_id = id_of(timing->queue->device);
    snprintf(name, sizeof name, "%s:%d %s", info->backend, info->index, info->name);
    if (timing->device_trace_id > known)
        put_name("process", timing, name);
    snprintf(name, sizeof name, "queue %" PRIu64, timing->queue->number);
    put_name("thread", timing, name);
}

void kp_trace_add(const kp_span *span) {
    static const char *const kinds[] = {"kernel", "copy", "fill", "host"};
    if (file < 0)
        return;
    kp_timeline *timing = span->queue->observed;
    put("%s\n", queue_count ? "," : "");
    if (!timing->trace_id)
        introduce(timing);
    put("{\"ph\":\"X\",\"cat\":\"%s\",\"name\":", kinds[span->kind]);
    put_string(span->name);
    put(",\"pid\":%d,\"tid\":%" PRIu64, timing->device_trace_id, timing->trace_id);
    put_microseconds("ts", span->start_ns - origin_ns);
    put_microseconds("dur", span->end_ns - span->start_ns);
    put(",\"args\":{\"bytes\":%zu%s", span->bytes, span->has_failed ? ",\"failed\":true" : "");
    if (span->kind == KP_SPAN_KERNEL) {
        char division[256];
        kp_workdiv_format(span->div, division, sizeof division);
        put(",\"division\":\"%s\",\"source\":", division);
        put_string(span->place);
    }
    put("}}");
    if (used > FULL_BYTES)
        kp_trace_flush(false);
}
