/* CRC-32 as in zlib, which the core may not link to. */
#include "blob.h"

#include <pthread.h>
#include <string.h>

enum { CHECKED_FROM = 16, SLICES = 8 };

static uint32_t table[SLICES][256];

static void fill_table(void) {
    for (uint32_t i = 0; i < 256; i++) {
        uint32_t crc = i;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320U : 0);
        table[0][i] = crc;
    }
    for (int slice = 1; slice < SLICES; slice++)
        for (int i = 0; i < 256; i++)
            table[slice][i] = (table[slice - 1][i] >> 8) ^ table[0][table[slice - 1][i] & 0xff];
}

uint32_t kp_blob_checksum(const void *bytes, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    const unsigned char *data = bytes;
    uint32_t crc = UINT32_MAX;
    size_t at = CHECKED_FROM;
    for (; at + SLICES <= size; at += SLICES) {
        uint64_t word;
        memcpy(&word, data + at, sizeof word);
        word ^= crc;
        crc = 0;
        for (int i = 0; i < SLICES; i++)
            crc ^= table[SLICES - 1 - i][(word >> 8 * i) & 0xff];
    }
    for (; at < size; at++)
        crc = (crc >> 8) ^ table[0][(crc ^ data[at]) & 0xff];
    return ~crc;
}
