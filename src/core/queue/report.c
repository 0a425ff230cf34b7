/* The host's side of kp_assert and kp_printf. */
#include "core/launch/workdiv.h"
#include "core/memory/box.h"
#include "print.h"

#include <stdlib.h>

static kp_status clear(kp_queue *queue) {
    kp_device *device = queue->device;
    return device->backend.fill(device->native, queue->stream, queue->report, 0, 1, sizeof(kp_report_head));
}

static kp_status print(kp_queue *queue, const kp_report_head *head) {
    size_t count = head->print_words < KP_REPORT_PRINT_WORDS ? head->print_words : KP_REPORT_PRINT_WORDS;
    if (count == 0)
        return KP_OK;
    uint64_t *words = malloc(count * sizeof *words);
    if (!words)
        return kp_fail_memory("what kernels printed");
    kp_status status = kp_copy_now(queue, NULL, words, queue->report->print, count * sizeof *words);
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
static kp_status read_report(kp_queue *queue) {
    kp_report_head head;
    KP_TRY(kp_copy_now(queue, NULL, &head, queue->report, sizeof head));
    kp_status status = print(queue, &head);
    if (head.failed || head.print_words) {
        KP_TRY(clear(queue));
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

kp_status kp_report_read(kp_queue *queue) {
    if (!atomic_load(&queue->report_is_unread))
        return KP_OK;
    pthread_mutex_lock(&queue->report_lock);
    /* Noted before the flag drops, so that whoever sees it down also sees the error. */
    kp_status status = kp_queue_note(queue, read_report(queue));
    atomic_store(&queue->report_is_unread, false);
    pthread_mutex_unlock(&queue->report_lock);
    return status;
}

static kp_status launch(kp_queue *queue, kp_dispatch *dispatch) {
    kp_device *device = queue->device;
    if (!queue->report) {
        void *report = NULL;
        KP_TRY(device->backend.alloc(device->native, KP_MEM_DEVICE, sizeof(kp_report), &report));
        queue->report = report;
        kp_status status = clear(queue);
        if (status) {
            device->backend.free(device->native, KP_MEM_DEVICE, report);
            queue->report = NULL;
            return status;
        }
    }
    dispatch->report = queue->report;
    kp_status status = device->backend.launch(device->native, queue->stream, dispatch);
    if (kp_has_streams(device)) {
        atomic_store(&queue->report_is_unread, true);
        return status;
    }
    kp_status reported = read_report(queue);
    return reported ? reported : status;
}

kp_status kp_launch_reporting(kp_queue *queue, kp_dispatch *dispatch) {
    pthread_mutex_lock(&queue->report_lock);
    kp_status status = launch(queue, dispatch);
    pthread_mutex_unlock(&queue->report_lock);
    return status;
}
