// Fits straight tracks through the layers of a detector, and holds each against the same filter in double.
#include "../check.h"
#include "kalman.kp.h"

#include <random>
#include <vector>

constexpr kp_idx tracks = 200;
constexpr int layers = 6;
constexpr layer each_layer{1, 0.01F, 0.1F};

static kp::view<float, 2> rows_of_zeros(kp_queue *queue, kp_idx rows) {
    const auto count = size_t(rows * tracks);
    auto *data =
        static_cast<float *>(checked(kp_alloc(kp_queue_device(queue), KP_MEM_PINNED, count * sizeof(float))));
    std::fill_n(data, count, 0.0F);
    return {data, rows, tracks};
}

int main() {
    kp_queue *queue = open_queue(nullptr);
    const auto hits = rows_of_zeros(queue, 2), states = rows_of_zeros(queue, 4),
               covariances = rows_of_zeros(queue, 16);
    std::vector<track<double>> expected(tracks, {Eigen::Vector4d::Zero(), Eigen::Matrix4d::Identity()});
    for (kp_idx i = 0; i < tracks; i++)
        for (int k = 0; k < 4; k++)
            covariances(5 * k, i) = 1;

    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): each run is to be the same
    std::normal_distribution<float> noise(0, each_layer.resolution);
    for (int z = 1; z <= layers; z++) {
        for (kp_idx i = 0; i < tracks; i++) {
            hits(0, i) = float(z * i) / tracks + noise(random);
            hits(1, i) = 1 - 0.5F * float(z) + noise(random);
            filter(expected[size_t(i)], each_layer, {hits(0, i), hits(1, i)});
        }
        check(kalman_step_launch(queue, kp_over(tracks), each_layer, hits, states, covariances));
        check(kp_queue_wait(queue));
    }

    kp_idx agreeing = 0;
    for (kp_idx i = 0; i < tracks; i++) {
        bool agrees = true;
        for (int k = 0; k < 16; k++)
            agrees = agrees && std::abs(states(k % 4, i) - expected[size_t(i)].state(k % 4)) < 1e-4 &&
                     std::abs(covariances(k, i) - expected[size_t(i)].covariance(k)) < 1e-5;
        agreeing += agrees;
    }
    printf("%ld of %ld tracks agree with the host's filter\n", long(agreeing), long(tracks));
    for (const auto &each : {hits, states, covariances})
        check(kp_free(kp_queue_device(queue), each.data));
    kp_queue_release(queue);
    return agreeing != tracks;
}
