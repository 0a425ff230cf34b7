#include "rows.h"
#include "real/works.h"

#define OPENMP(work) {"gcc " work, "clang " work}
#define ON(device, label, work, target) {label, device, "kport " work, OPENMP(work), target, TIMES_BASELINE}
#define ON_BOTH(label, work) ON("pthreads", label, work, 1.05), ON("omp", label, work, 1.05)
#define FAST_MATH(device)                                                                                    \
    {"Black-Scholes, against -ffast-math",                                                                   \
     device,                                                                                                 \
     "kport black-scholes",                                                                                  \
     {"gcc-fast black-scholes", "clang-fast black-scholes"},                                                 \
     1.05,                                                                                                   \
     TIMES_BASELINE}
#define BY_HAND(device, baseline, target)                                                                    \
    {"saxpy, 2^25", device, "kport saxpy", {baseline " saxpy"}, target, TIMES_BASELINE},                     \
        {"triad, 2^25", device, "kport triad", {baseline " triad"}, target, TIMES_BASELINE}, {               \
        "5-point stencil", device, "kport stencil", {baseline " stencil"}, target, TIMES_BASELINE            \
    }
/* Ten times as many may cost this much more; the caches hold the smaller case. */
#define FLAT(label, large, small, target)                                                                    \
    {label, "pthreads", "probe " large, {"probe " small}, target, TIMES_BASELINE}

#define AGAINST_NUMPY(label, work, target)                                                                   \
    {"Python: " label ", against NumPy",                                                                     \
     "pthreads",                                                                                             \
     "python kport-" work,                                                                                   \
     {"python numpy-" work},                                                                                 \
     target,                                                                                                 \
     TIMES_BASELINE}
#define ONE_PASS_ALGORITHMS(size, count, target)                                                             \
    AGAINST_NUMPY("sum of " size, "sum-" count, target),                                                     \
        AGAINST_NUMPY("maximum of " size, "max-" count, target),                                             \
        AGAINST_NUMPY("scan of " size, "scan-" count, target),                                               \
        AGAINST_NUMPY("compaction of " size, "compact-" count, target)

#define AS_FOR_GPU(device, label, work)                                                                      \
    {label ", with barriers or warps", device, "kport " work, {"opencl " work}, 1, TIMES_BASELINE}
#define AGAINST_TWIN(device, label, work, twin)                                                              \
    {label ", against its twin", device, "kport " work, {"kport " twin}, 1.3, TIMES_BASELINE}
#define MEAN(device, of, target) {"geometric mean, " of, device, "mean", {NULL}, target, GEOMETRIC_MEAN}
#define WITH_BARRIERS(device)                                                                                \
    AS_FOR_GPU(device, "tree sum", "tree-sum"), AS_FOR_GPU(device, "tiled matmul", "matmul"),                \
        AS_FOR_GPU(device, "transpose", "transpose"), AS_FOR_GPU(device, "bitonic sort", "bitonic"),         \
        AS_FOR_GPU(device, "histogram", "shared-histogram"),                                                 \
        AS_FOR_GPU(device, "tiled n-body", "tiled-n-body")

#define BRANCHING(level, label, work)                                                                        \
    {label ", against Intel", level, "kport " work, {"opencl " work}, 1, TIMES_BASELINE}, {                  \
        label ", against ISPC", level, "kport " work, {"ispc-" level " " work}, 1.5, TIMES_BASELINE          \
    }
#define BOTH_WAYS(level, label, work)                                                                        \
    BRANCHING(level, label " by elements", work), BRANCHING(level, label " by threads", work "_by_threads")
#define VECTORISED(level, twins)                                                                             \
    BOTH_WAYS(level, "escape time", "escape"), BOTH_WAYS(level, "rejection sampling", "rejection"),          \
        BOTH_WAYS(level, "binary search", "search"), BOTH_WAYS(level, "Newton's iteration", "newton"),       \
        BOTH_WAYS(level, "4 x 4 inverse", "inverse"),                                                        \
        BRANCHING(level, "naive matmul by threads", "naive_matmul"), MEAN(level, "against ISPC", 1.15),      \
        {"saxpy by threads, 2^25",                                                                           \
         level,                                                                                              \
         "kport saxpy_by_threads",                                                                           \
         {"gcc" twins " saxpy_by_threads", "clang" twins " saxpy_by_threads"},                               \
         1.1,                                                                                                \
         TIMES_BASELINE},                                                                                    \
        WITH_BARRIERS(level), AS_FOR_GPU(level, "5 x 5 convolution", "convolution"),                         \
        AS_FOR_GPU(level, "softmax", "softmax"),                                                             \
        AS_FOR_GPU(level, "tree sum after a return", "sum_after_return"),                                    \
        AS_FOR_GPU(level, "tree sum by the first warp", "sum_by_first_warp"),                                \
        AS_FOR_GPU(level, "scan by warps", "scan_by_warps"), AS_FOR_GPU(level, "sparse rows", "warp_rows"),  \
        AS_FOR_GPU(level, "sparse rows under an if", "warp_rows_under_if"),                                  \
        MEAN(level, "with barriers or warps", 0.5),                                                          \
        AGAINST_TWIN(level, "tree sum after a return", "sum_after_return", "tree-sum"),                      \
        AGAINST_TWIN(level, "tree sum by the first warp", "sum_by_first_warp", "tree-sum"),                  \
        AGAINST_TWIN(level, "sparse rows under an if", "warp_rows_under_if", "warp_rows")

#define CHECKED(label, work)                                                                                 \
    {label ", checked, against fibers", "pthreads", "checked " work, {"fibers " work}, 30, TIMES_BASELINE}

#define ALGORITHM(label, work)                                                                               \
    {label, "pthreads", "algorithms " work, {"tbb-gcc " work, "tbb-clang " work}, 1, TIMES_BASELINE}

#define IN_CPP(label, work)                                                                                  \
    {"C++: " label ", against C", "pthreads", "cpp " work, {"kport " work}, 1.05, TIMES_BASELINE}

#define IN_CUDA(label, work)                                                                                 \
    {"CUDA: " label ", against C", "pthreads", "dialect " work, {"kport " work}, 1.05, TIMES_BASELINE}

#define ON_GPU(label, work) {label, "cuda", "kport " work, {"cuda " work}, 1.02, TIMES_BASELINE}
#define AGAINST_CUB(label, work)                                                                             \
    {label ", against CUB", "cuda", "algorithms " work, {"cub " work}, 1.15, TIMES_BASELINE}

#define REAL(device, twins, size, group, language, program, name, label)                                     \
    {language ": " label group,                                                                              \
     device,                                                                                                 \
     "real-" program " " size #name,                                                                         \
     {"real-gcc" twins " " size #name, "real-clang" twins " " size #name},                                   \
     3,                                                                                                      \
     TIMES_BASELINE},
#define IN_BOTH(device, twins, size, group, name, label)                                                     \
    REAL(device, twins, size, group, "C", "c", name, label)                                                  \
    REAL(device, twins, size, group, "CUDA", "cuda", name, label)
#define AT_V3(name, label, ...) IN_BOTH("avx2", "-portable", "real-", ", real and small", name, label)
#define AT_V4(name, label, ...) IN_BOTH("avx512", "", "real-", ", real and small", name, label)
#define ON_OMP(name, label, ...) IN_BOTH("omp", "", "real-", ", real and small", name, label)
#define LARGE(name, label, ...) IN_BOTH("pthreads", "", "large-real-", ", real and large", name, label)
#define V4_AGAINST_V3(language, program, name, label)                                                        \
    {language ": " label ", against v3",          "avx512", "real-" program " real-" #name,                  \
     {"real-" program " real-" #name AT_LEVEL_3}, 1.1,      TIMES_BASELINE},
#define BY_LEVEL(name, label, ...)                                                                           \
    V4_AGAINST_V3("C", "c", name, label) V4_AGAINST_V3("CUDA", "cuda", name, label)
#define AGAINST_NVCC(language, program, name, label)                                                         \
    {label ", in " language " against nvcc", "cuda", "real-" program " large-real-" #name,                   \
     {"real-nvcc large-real-" #name},        1.02,   TIMES_BASELINE},
#define CUDA_ON_GPU(name, label, ...) AGAINST_NVCC("CUDA", "cuda", name, label)
#define C_ON_GPU(name, label, ...) AGAINST_NVCC("C", "c", name, label)
#define REAL_KERNELS                                                                                         \
    REAL_WORKS(AT_V3, m, n)                                                                                  \
    MEAN("avx2", "real and small", 1), REAL_WORKS(AT_V4, m, n) MEAN("avx512", "real and small", 1),          \
        REAL_WORKS(BY_LEVEL, m, n) REAL_WORKS(ON_OMP, m, n) MEAN("omp", "real and small", 1),                \
        REAL_WORKS(LARGE, m, n) MEAN("pthreads", "real and large", 1)

const row rows[] = {
    ON("pthreads", "blocking launch, 64 empty blocks", "blocking", 0.6),
    ON("pthreads", "async launch and wait", "async", 1.5),
    {"async enqueue", "pthreads", "kport enqueue", OPENMP("blocking"), 0.25, TIMES_BASELINE},
    {"graph of 100 tiny kernels, against launching them",
     "pthreads",
     "kport tiny-graph",
     {"kport tiny-launches"},
     0.4,
     TIMES_BASELINE},
    ON_BOTH("triad, 2^25", "triad"),
    {"triad, 2^25, streaming", "pthreads", "kport streaming", OPENMP("triad"), 0.85, TIMES_BASELINE},
    ON("pthreads", "triad, 2^14", "small", 0.9),
    ON_BOTH("dot, 2^25", "dot"),
    ON_BOTH("5-point stencil", "stencil"),
    FAST_MATH("pthreads"),
    FAST_MATH("omp"),
    ON("pthreads", "n-body step", "n-body", 1.05),
    ON("pthreads", "histogram", "histogram", 1.05),
    ON("pthreads", "sparse matrix times vector", "sparse", 1.05),
    ON("pthreads", "3-D stencil", "stencil-3d", 1.05),
    ON("pthreads", "track fit", "track-fit", 1.05),
    {"launch on a busy core, against a quiet one",
     "pthreads",
     "kport crowded",
     {"kport blocking"},
     3,
     TIMES_BASELINE},
    {"two queues for half the workers, against one",
     "pthreads",
     "probe two-queues",
     {"probe one-queue"},
     1.2,
     TIMES_BASELINE},
    VECTORISED("avx2", "-portable"),
    VECTORISED("avx512", ""),
    WITH_BARRIERS("omp"),
    REAL_KERNELS,
    IN_CPP("triad by a functor, 2^14", "small"),
    IN_CPP("5-point stencil on views", "stencil"),
    IN_CPP("escape time", "escape"),
    IN_CPP("histogram", "histogram"),
    {"C++: Kalman step on Eigen",
     "pthreads",
     "cpp kalman",
     {"eigen-gcc kalman", "eigen-clang kalman"},
     1.05,
     TIMES_BASELINE},
    {"C++: kportcc on saxpy, against C",
     "pthreads",
     "probe compile-cpp",
     {"probe compile"},
     2,
     TIMES_BASELINE},
    IN_CUDA("saxpy, 2^25", "saxpy_by_threads"),
    IN_CUDA("escape time", "escape_by_threads"),
    IN_CUDA("tree sum", "tree-sum"),
    IN_CUDA("tiled matmul", "matmul"),
    IN_CUDA("tree sum by the first warp", "sum_by_first_warp"),
    {"CUDA: kportcc on saxpy, against C",
     "pthreads",
     "probe compile-cu",
     {"probe compile"},
     2,
     TIMES_BASELINE},
    ALGORITHM("algorithm: sum, 2^25 doubles", "sum"),
    ALGORITHM("algorithm: sum, 2^14 doubles", "small-sum"),
    ALGORITHM("algorithm: minimum, 2^25 floats", "minimum"),
    ALGORITHM("algorithm: fused minimum and index, 2^25", "least-index"),
    ALGORITHM("algorithm: fused dot, 2^25", "fused-dot"),
    ALGORITHM("algorithm: fused sum of logarithms, 2^21", "log-sum"),
    ALGORITHM("algorithm: inclusive scan, 2^24 doubles", "scan"),
    ALGORITHM("algorithm: exclusive scan, 2^24 integers", "offsets"),
    ALGORITHM("algorithm: compaction, half of 2^24", "compact"),
    ALGORITHM("algorithm: sort, 2^21 floats", "sort"),
    ALGORITHM("algorithm: sort, 2^14 floats", "small-sort"),
    ALGORITHM("algorithm: sort, 2^21 doubles with values", "sort-pairs"),
#define AGAINST_VQSORT(keys, work)                                                                           \
    {"algorithm: sort, " keys ", against vqsort on one core",                                                \
     "pthreads",                                                                                             \
     "algorithms " work,                                                                                     \
     {"vqsort " work, "vqsort-avx2 " work},                                                                  \
     1,                                                                                                      \
     TIMES_BASELINE}
#define FILL(pattern, work)                                                                                  \
    {"algorithm: fill of 384 KiB with " pattern ", against a plain loop",                                    \
     "pthreads",                                                                                             \
     "algorithms " work,                                                                                     \
     {"loop " work},                                                                                         \
     1.15,                                                                                                   \
     TIMES_BASELINE}
    FILL("4 bytes", "fill"),
    FILL("12 bytes", "fill-triples"),
    AGAINST_VQSORT("2^15 doubles", "sort-doubles-15"),
    AGAINST_VQSORT("2^18 doubles", "sort-doubles-18"),
    AGAINST_VQSORT("2^22 doubles", "sort-doubles-22"),
    AGAINST_VQSORT("2^15 floats", "sort-floats-15"),
    AGAINST_VQSORT("2^18 floats", "sort-floats-18"),
    {"algorithm: sort, 2^22 floats, against vqsort on one core",
     "pthreads",
     "algorithms large-sort",
     {"vqsort large-sort", "vqsort-avx2 large-sort"},
     1,
     TIMES_BASELINE},
    {"Python: launch, over a call of Numba's",
     "pthreads",
     "python kport-launch",
     {"python numba-launch"},
     1e-6,
     OVER_BASELINE},
    {"Python: first result, over importing NumPy",
     "pthreads",
     "python kport-start",
     {"python numpy-start"},
     0.05,
     OVER_BASELINE},
    {"Python: first compile and launch, in CPU time, against Numba",
     "pthreads",
     "python kport-compile",
     {"python numba-compile"},
     1,
     TIMES_BASELINE},
    {"Python: invariant mass, against Numba",
     "pthreads",
     "python kport-mass",
     {"python numba-mass"},
     0.5,
     TIMES_BASELINE},
    AGAINST_NUMPY("invariant mass", "mass", 0.5),
    ONE_PASS_ALGORITHMS("1,000", "1000", 3),
    AGAINST_NUMPY("sort of 1,000", "sort-1000", 3),
    ONE_PASS_ALGORITHMS("2^15", "32768", 1),
    ONE_PASS_ALGORITHMS("2^20", "1048576", 1),
    CHECKED("tree reduction", "tree-sum"),
    CHECKED("tiled matmul", "matmul"),
    CHECKED("transpose", "transpose"),
    CHECKED("bitonic sort", "bitonic"),
    CHECKED("histogram", "shared-histogram"),
    CHECKED("tiled n-body", "tiled-n-body"),
    BY_HAND("pocl", "opencl", 1.05),
    BY_HAND("intel", "opencl", 1.05),
    {"a second process's first launch",
     "intel",
     "probe second-process",
     {"probe first-process"},
     0.25,
     TIMES_BASELINE},
    BY_HAND("cuda", "cuda", 1.02),
    ON_GPU("escape time", "escape_by_threads"),
    ON_GPU("tree sum", "tree-sum"),
    ON_GPU("tree sum by the first warp", "sum_by_first_warp"),
    ON_GPU("tiled matmul", "matmul"),
    AGAINST_CUB("sum, 2^25 doubles", "sum"),
    AGAINST_CUB("minimum, 2^25 floats", "minimum"),
    AGAINST_CUB("inclusive scan, 2^24 doubles", "scan"),
    AGAINST_CUB("exclusive scan, 2^24 integers", "offsets"),
    AGAINST_CUB("compaction, half of 2^24", "compact"),
    AGAINST_CUB("sort, 2^22 floats", "large-sort"),
    REAL_WORKS(CUDA_ON_GPU, m, n) MEAN("cuda", "in CUDA against nvcc", 1.02),
    REAL_WORKS(C_ON_GPU, m, n) MEAN("cuda", "in C against nvcc", 1.02),
    {"launch, over cuLaunchKernel", "cuda", "kport enqueue", {"cuda enqueue"}, 0.3e-6, OVER_BASELINE},
    {"kportcc on saxpy, CPU time", "pthreads", "probe compile", {NULL}, 2, SECONDS},
    {"kportcc on a kernel with math, CPU time", "pthreads", "probe compile-math", {NULL}, 3.5, SECONDS},
    FLAT("kportcc on 100 barriers under tests, against 10", "steps-100-barriers", "steps-10-barriers", 10),
    FLAT("kportcc on 300 early returns, against 30", "steps-300-returns", "steps-30-returns", 10),
    FLAT("kportcc on 100 block sums, against 10", "steps-100-sums", "steps-10-sums", 10),
    FLAT("kportcc on 1,000 nested ifs, against 100", "steps-1000-ifs", "steps-100-ifs", 10),
    {"from main to the first result", "pthreads", "probe start", {NULL}, 0.02, SECONDS},
    {"CPU time of 200 ms idle", "pthreads", "probe idle", {NULL}, 0.0002, SECONDS},
    FLAT("time a task, 10^6 pending against 10^5", "pending-1000000", "pending-100000", 1.5),
    FLAT("bytes a task, likewise", "pending-1000000-bytes", "pending-100000-bytes", 1.05),
    FLAT("time an allocation, 10^5 live against 10^4", "live-100000", "live-10000", 1.5),
    FLAT("bytes an allocation, likewise", "live-100000-bytes", "live-10000-bytes", 1.05),
};

const size_t row_count = COUNT(rows);
