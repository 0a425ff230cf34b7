#ifndef KP_BENCH_FUNCTORS_HPP
#define KP_BENCH_FUNCTORS_HPP

struct add_scaled {
    double factor;
    double operator()(double b, double c) const {
        return b + factor * c;
    }
};

#endif
