// The numbers of the cost model.
#ifndef KPORTCC_LANES_PRICES_HPP
#define KPORTCC_LANES_PRICES_HPP

#include <cstdint>

// The time that one more such step adds to a loop, over that of a scalar integer operation, which is 0.1 ns.
// tests/bench/prices.py measures each under its name here. These are from AMD's Zen 5, at x86-64-v3 and v4.
namespace kport::price {

struct ByRegister {
    double scalar, each_register;
};
struct ByLane {
    double scalar, each_lane;
};

constexpr ByRegister plain{1, 1.1};
constexpr ByRegister multiply_add{1.2, 1.1};
constexpr ByRegister long_product{2.5, 8.7}, long_product_with_avx512{2.5, 2};
constexpr ByRegister float_division{6.1, 6.1};
constexpr ByRegister root{10.5, 12};
constexpr ByRegister math{52, 60};
constexpr ByRegister division_by_constant{9, 17};
constexpr ByRegister row_access{1.1, 1.2};
constexpr ByRegister shuffle{0, 1.1};
constexpr ByRegister likely_row{1.3, 21};

constexpr ByLane long_division_by_constant{7.5, 6.5};
constexpr ByLane division{18, 6.3};
constexpr ByLane long_division{20, 20};
constexpr ByLane long_cast{1, 4.5}; // without AVX-512
constexpr ByLane lane_load{1.3, 1.8};
constexpr ByLane lane_store{1.5, 2.7};
constexpr ByLane opaque_call{40, 43};
constexpr ByLane atomic{47, 50};
constexpr ByLane late_update{3.8, 5};
constexpr ByLane add_in_order{5.3, 5.3};

constexpr double misprediction = 32; // for a branch by a fair coin

} // namespace kport::price

// What no kernel says. These are estimates, and not measurements.
namespace kport::odds {

constexpr double unknown_iterations = 12;
constexpr unsigned most_iterations = 64; // a longer loop already outweighs all else
constexpr double retries = 1.2;          // of a loop around a compare-and-swap
constexpr double slowest_lane = 1.5;     // its iterations, over the mean
constexpr double branch_taken = 0.6, taken_by_any_lane = 0.8, unlikely = 0.001;
constexpr double mispredicted = 0.125; // a branch on data, against one by a coin
constexpr double chained_load = 2;     // as in a search, where each waits for the one before
constexpr double folded = 0.2;         // an index or a cast mostly becomes part of another instruction
constexpr double guess_tested = 3;     // times the plain operation
constexpr double llvm_keeps_lanes = 0.67, llvm_keeps_lanes_if_short = 0.25; // in an inner loop, left to it
constexpr unsigned short_loop = 32;
constexpr double gain_without_threads = 0.25; // a sum in order that gains less had better run by threads
constexpr double least_gain = 0.8;            // the model is rough, and vectors take longer to compile

} // namespace kport::odds

// Of the code that the vectoriser writes.
namespace kport::limit {

constexpr double instructions = 800;          // of an iteration: the decoded ones stay in their cache
constexpr unsigned registers = 12;            // that an inner loop may keep, of 16
constexpr uint64_t private_bytes = 256 << 10; // of all lanes
// Of the instructions of a block, that an access may have copied to lose its mask.
constexpr unsigned copied_for_access = 30, copied_for_inner_access = 90;
// Below this price of an iteration, a few of them are faster one by one than under a mask.
constexpr double cheap_iteration = 30;
// Below this price, what is left of a row goes in vectors of so many bits.
constexpr double dear_iteration = 100;
constexpr unsigned last_bits = 256;

} // namespace kport::limit

#endif
