#include "report.h"
#include "print.h"

#include <stdlib.h>

typedef struct kp_reports {
    pthread_mutex_t lock;
    kp_report *report; /* on the device */
    atomic_bool is_unread;
} kp_reports;

static kp_status clear(kp_queue *queue, kp_report *report) {
    kp_device *device = queue->device;
    return device->backend.fill(device->native, queue->stream, report, 0, 1, sizeof(kp_report_head));
}

static kp_status print(kp_queue *queue, const kp_report *report, const kp_report_head *head) {
    size_t count = head->print_words < KP_REPORT_PRINT_WORDS ? head->print_words : KP_REPORT_PRINT_WORDS;
    if (count == 0)
        return KP_OK;
    uint64_t *words = malloc(count * sizeof *words);
    if (!words)
        return kp_fail_memory("what kernels printed");
    kp_status status = kp_copy_now(queue, NULL, words, report->print, count * sizeof *words);
    if (!status) {
        kp_print_records(stdout, words, count);
        if (head->print_lost)
            printf("[kp_printf: output past %d KiB between two waits was dropped]\n",
                   KP_REPORT_PRINT_WORDS / 128);
        fflush(stdout);
    }
    free(words);
    return status;
}

/* Under the report lock, so that no launch writes between the read and the clearing. */
static kp_status read_report(kp_queue *queue, kp_report *report) {
    kp_report_head head;
    KP_TRY(kp_copy_now(queue, NULL, &head, report, sizeof head));
    kp_status status = print(queue, report, &head);
    if (head.failed || head.print_words) {
        KP_TRY(clear(queue, report));
        kp_device *device = queue->device;
        if (kp_has_streams(device))
            KP_TRY(kp_stream_wait(device, queue->stream));
    }
    if (head.failed)
        status = kp_fail(KP_ERR_KERNEL,
                         "%.*s:%u: kp_assert(%.*s) failed in block " KP_VEC_FORMAT ", thread " KP_VEC_FORMAT,
                         KP_REPORT_TEXT_BYTES, head.file, head.line, KP_REPORT_TEXT_BYTES, head.condition,
                         KP_VEC_PARTS(head.block), KP_VEC_PARTS(head.thread));
    return status;
}

bool kp_report_is_unread(kp_queue *queue) {
    kp_reports *reports = atomic_load(&queue->reports);
    return reports && atomic_load(&reports->is_unread);
}

kp_status kp_report_read(kp_queue *queue) {
    if (!kp_report_is_unread(queue))
        return KP_OK;
    kp_reports *reports = atomic_load(&queue->reports);
    pthread_mutex_lock(&reports->lock);
    /* Noted before the flag drops, so that whoever sees it down also sees the error. */
    kp_status status = kp_queue_note(queue, read_report(queue, reports->report));
    atomic_store(&reports->is_unread, false);
    pthread_mutex_unlock(&reports->lock);
    return status;
}

static void destroy(kp_device *device, kp_reports *reports) {
    if (reports->report)
        device->backend.free(device->native, KP_MEM_DEVICE, reports->report);
    pthread_mutex_destroy(&reports->lock);
    free(reports);
}

void kp_report_destroy(kp_queue *queue) {
    if (queue->reports)
        destroy(queue->device, queue->reports);
}

static kp_status create(kp_queue *queue) {
    kp_device *device = queue->device;
    kp_reports *reports = calloc(1, sizeof *reports);
    if (!reports)
        return kp_fail_memory("a queue's report");
    pthread_mutex_init(&reports->lock, NULL);
    void *report = NULL;
    kp_status status = device->backend.alloc(device->native, KP_MEM_DEVICE, sizeof(kp_report), &report);
    if (!status) {
        reports->report = report;
        status = clear(queue, report);
    }
    if (status)
        destroy(device, reports);
    else
        atomic_store(&queue->reports, reports);
    return status;
}

kp_status kp_launch_reporting(kp_queue *queue, kp_dispatch *dispatch) {
    kp_device *device = queue->device;
    if (!queue->reports)
        KP_TRY(create(queue));
    kp_reports *reports = queue->reports;
    dispatch->report = reports->report;
    pthread_mutex_lock(&reports->lock);
    kp_status status = device->backend.launch(device->native, queue->stream, dispatch), reported = KP_OK;
    if (kp_has_streams(device))
        atomic_store(&reports->is_unread, true);
    else
        reported = read_report(queue, reports->report);
    pthread_mutex_unlock(&reports->lock);
    return reported ? reported : status;
}
