#include "rows.h"

#include <math.h>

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

/* Only the rows that hold kport against code by hand. */
static bool is_charted(const result *r) {
    return !r->problem && r->row->kind == TIMES_BASELINE &&
           (starts_with(r->row->own, "kport") || starts_with(r->row->own, "algorithms")) &&
           !starts_with(r->row->baselines[0], "kport");
}

bytes results_as_chart(result_list results) {
    enum { LEFT = 350, UNIT = 200, ROW = 20, TOP = 36, WIDTH = 810 };
    int y = TOP, height = TOP + 10;
    FOR_EACH(r, results)
        height += is_charted(r) ? ROW : 0;
    bytes text;
    FILE *out = open_text(&text);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
            "font-size='12'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n<text x='10' y='20' "
            "font-weight='bold'>kport's time over that of "
            "OpenMP, OpenCL C, ISPC, CUDA or oneTBB. Shorter is faster; a tick is the target.</text>\n",
            WIDTH, height);
    FOR_EACH(r, results) {
        if (!is_charted(r))
            continue;
        fprintf(out, "<text x='%d' y='%d' text-anchor='end'>%s (%s)</text>", LEFT - 8, y + 12, r->row->label,
                r->row->device);
        fprintf(out, "<rect x='%d' y='%d' width='%.0f' height='15' fill='%s'/>", LEFT, y,
                fmin(r->figure, 2) * UNIT, r->figure <= r->row->target ? "#2a7ab0" : "#d9822b");
        fprintf(out, "<rect x='%.0f' y='%d' width='2' height='15'/>", LEFT + r->row->target * UNIT, y);
        fprintf(out, "<text x='%d' y='%d'>%.2f</text>\n", WIDTH - 45, y + 12, r->figure);
        y += ROW;
    }
    fprintf(out, "<path d='M%d %d V%d' stroke='gray' stroke-dasharray='3'/>\n</svg>\n", LEFT + UNIT, TOP - 4,
            y);
    close_text(out);
    return text;
}
