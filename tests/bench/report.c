#include "rows.h"

#include <math.h>
#include <string.h>

static const char *time_text(double seconds) {
    double size = fabs(seconds);
    return size < 1e-6   ? text_of("%.0f ns", seconds * 1e9)
           : size < 1e-3 ? text_of("%.2f us", seconds * 1e6)
           : size < 1    ? text_of("%.2f ms", seconds * 1e3)
                         : text_of("%.2f s", seconds);
}

static const char *value_text(const result *r, double value) {
    return value == 0 ? "" : ends_with(r->row->own, "bytes") ? text_of("%.0f B", value) : time_text(value);
}

static const char *figure_text(const result *r, double figure) {
    return r->row->kind == TIMES_BASELINE || r->row->kind == GEOMETRIC_MEAN ? text_of("%.2f", figure)
                                                                            : time_text(figure);
}

static const char *verdict(const result *r) {
    return r->is_wrong                   ? "WRONG RESULT"
           : r->has_failed               ? "FAILED"
           : r->problem                  ? "not measured"
           : r->figure <= r->row->target ? "holds"
                                         : "MISSED";
}

void print_result(const result *r) {
    static bool has_heading;
    if (!has_heading)
        printf("%-54s %-9s %10s %10s %9s %9s\n", "work", "device", "kport", "baseline", "figure", "target");
    has_heading = true;
    printf("%-54s %-9s ", r->row->label, r->row->device);
    if (r->problem)
        printf("%s: %s\n", verdict(r), r->problem);
    else
        printf("%10s %10s %9s %9s  %s\n", value_text(r, r->own), value_text(r, r->baseline),
               figure_text(r, r->figure), figure_text(r, r->row->target), verdict(r));
    fflush(stdout);
}

bytes results_as_json(result_list results) {
    bytes text;
    FILE *out = open_text(&text);
    fputc('[', out);
    FOR_EACH(r, results) {
        fprintf(out, "%s\n  {\"work\": \"%s\", \"device\": \"%s\", \"target\": %g, \"verdict\": \"%s\"",
                r == results.items ? "" : ",", r->row->label, r->row->device, r->row->target, verdict(r));
        if (!r->problem)
            fprintf(out, ", \"kport\": %g, \"baseline\": %g, \"figure\": %g", r->own, r->baseline, r->figure);
        fputc('}', out);
    }
    fputs("\n]\n", out);
    close_text(out);
    return text;
}

/* A row belongs to the first whose baseline starts so, and whose device is its own or not given. */
static const struct peer {
    const char *name, *baseline, *device;
} peers[] = {
    {"OpenMP, launches", "gcc blocking", NULL},
    {"OpenMP, launches", "gcc async", NULL},
    {"OpenMP, loops", "gcc", NULL},
    {"OpenMP, kernels as users write them", "real-gcc", NULL},
    {"Eigen under OpenMP", "eigen", NULL},
    {"ISPC", "ispc", NULL},
    {"OpenCL C, both on PoCL", "opencl", "pocl"},
    {"OpenCL C, both on Intel's runtime", "opencl", "intel"},
    {"Intel's OpenCL runtime", "opencl", NULL},
    {"C++ algorithms on oneTBB", "tbb", NULL},
    {"vqsort on one core", "vqsort", NULL},
    {"Numba", "python numba", NULL},
    {"NumPy", "python numpy", NULL},
    {"CUDA by hand", "cuda", NULL},
    {"nvcc, kernels as users write them", "real-nvcc", NULL},
    {"CUB", "cub", NULL},
};

static const char *peer_of(const result *r) {
    for (const struct peer *p = peers;
         !r->problem && r->row->kind == TIMES_BASELINE && p < peers + COUNT(peers); p++)
        if (starts_with(r->row->baselines[0], p->baseline) &&
            (!p->device || !strcmp(p->device, r->row->device)))
            return p->name;
    return "";
}

enum { LEFT = 240, ONE = 560, DECADE = 150, RIGHT = 640, ROW = 28, TOP = 56, WIDTH = 700 };

static double place_of(double figure) {
    return fmin(RIGHT, fmax(LEFT, ONE + DECADE * log10(figure)));
}

/* False if no row has that peer. */
static bool draw_peer(FILE *out, result_list results, const char *name, int y) {
    double sum = 0, count = 0;
    FOR_EACH(r, results) {
        if (strcmp(peer_of(r), name) != 0)
            continue;
        fprintf(out, "<circle cx='%.0f' cy='%d' r='4' fill='%s' opacity='0.6'/>", place_of(r->figure), y,
                r->figure <= 1 ? "#2a7ab0" : "#d9822b");
        sum += log(r->figure), count++;
    }
    if (count > 0)
        fprintf(out,
                "<text x='%d' y='%d' text-anchor='end'>%s</text><rect x='%.0f' y='%d' width='2' height='18'/>"
                "<text x='%d' y='%d'>%.2f</text>\n",
                LEFT - 12, y + 4, name, place_of(exp(sum / count)) - 1, y - 9, RIGHT + 16, y + 4,
                exp(sum / count));
    return count > 0;
}

bytes results_as_chart(result_list results) {
    bytes marks, text;
    FILE *out = open_text(&marks);
    int y = TOP;
    for (size_t i = 0; i < COUNT(peers); i++)
        if ((i == 0 || strcmp(peers[i].name, peers[i - 1].name) != 0) &&
            draw_peer(out, results, peers[i].name, y))
            y += ROW;
    close_text(out);
    out = open_text(&text);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' "
            "font-size='13'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='10' y='18' font-weight='bold'>kport's time over each peer's. Left of 1, kport is "
            "faster.</text>\n"
            "<text x='10' y='35'>A dot is a row of the benchmark. The bar and the number are their geometric "
            "mean.</text>\n",
            WIDTH, y + 16, WIDTH, y + 16);
    static const double ticks[] = {0.01, 0.03, 0.1, 0.3, 1, 3};
    for (const double *tick = ticks; tick < ticks + COUNT(ticks); tick++)
        fprintf(out,
                "<path d='M%.0f %d V%d' stroke='%s'/><text x='%.0f' y='%d' text-anchor='middle'>%g</text>\n",
                place_of(*tick), TOP - 12, y - 12, *tick == 1 ? "gray" : "gainsboro", place_of(*tick), y + 4,
                *tick);
    fprintf(out, "%s</svg>\n", marks.data);
    close_text(out);
    return text;
}
