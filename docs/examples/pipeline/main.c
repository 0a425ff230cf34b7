/* One queue uploads a batch while another works on the batch before. Events hand two buffers back and forth.
 */
#include "../check.h"
#include "tally.kp.h"

enum { BATCHES = 8, BATCH = 100000 };

int main(void) {
    kp_queue *uploads = open_queue(NULL), *work = open_queue(NULL);
    kp_device *device = kp_queue_device(work);
    size_t bytes = BATCH * sizeof(int);
    int *samples = checked(kp_alloc(device, KP_MEM_PINNED, BATCHES * bytes));
    for (int i = 0; i < BATCHES * BATCH; i++)
        samples[i] = i / BATCH + i % 100;

    int *buffers[2], *count = checked(kp_alloc(device, KP_MEM_DEVICE, sizeof *count)), result;
    kp_event *filled[2], *emptied[2];
    for (int i = 0; i < 2; i++) {
        buffers[i] = checked(kp_alloc(device, KP_MEM_DEVICE, bytes));
        check(kp_event_create(device, &filled[i]));
        check(kp_event_create(device, &emptied[i]));
    }
    check(kp_memset(work, count, 0, sizeof *count));
    for (kp_idx batch = 0; batch < BATCHES; batch++) {
        kp_idx i = batch % 2;
        check(kp_queue_wait_event(uploads, emptied[i])); /* done at first, since it was never recorded */
        check(kp_copy(uploads, buffers[i], samples + batch * BATCH, bytes));
        check(kp_event_record(filled[i], uploads));

        check(kp_queue_wait_event(work, filled[i]));
        check(count_above_launch(work, kp_over(BATCH), BATCH, buffers[i], 99, count));
        check(kp_event_record(emptied[i], work));
    }
    check(kp_copy(work, &result, count, sizeof result));
    check(kp_queue_wait(work));
    printf("%d samples are above the threshold\n", result);

    for (int i = 0; i < 2; i++) {
        kp_free(device, buffers[i]);
        kp_event_release(filled[i]);
        kp_event_release(emptied[i]);
    }
    kp_free(device, samples);
    kp_free(device, count);
    kp_queue_release(uploads);
    kp_queue_release(work);
    return 0;
}
