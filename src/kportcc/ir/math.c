#include "math.h"
#include "ir.h"

#include <string.h>

static const math_function functions[] = {
    /* <math.h> */
    {"acos", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"acosh", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"asin", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"asinh", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"atan", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"atan2", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"atanh", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"cbrt", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"cos", MATH_IN_LIBRARY, SINCE_GLIBC_2_22},
    {"cosh", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"erf", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"erfc", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"exp", MATH_IN_LIBRARY, SINCE_GLIBC_2_22},
    {"exp2", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"expm1", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"fdim", MATH_IN_LIBRARY, NO_VECTORS},
    {"fmod", MATH_IN_LIBRARY, NO_VECTORS},
    {"hypot", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"ldexp", MATH_IN_LIBRARY, NO_VECTORS},
    {"lgamma", MATH_IN_LIBRARY, NO_VECTORS},
    {"log", MATH_IN_LIBRARY, SINCE_GLIBC_2_22},
    {"log10", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"log1p", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"log2", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"logb", MATH_IN_LIBRARY, NO_VECTORS},
    {"nextafter", MATH_IN_LIBRARY, NO_VECTORS},
    {"pow", MATH_IN_LIBRARY, SINCE_GLIBC_2_22},
    {"remainder", MATH_IN_LIBRARY, NO_VECTORS},
    {"sin", MATH_IN_LIBRARY, SINCE_GLIBC_2_22},
    {"sinh", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"tan", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"tanh", MATH_IN_LIBRARY, SINCE_GLIBC_2_35},
    {"tgamma", MATH_IN_LIBRARY, NO_VECTORS},
    /* <complex.h> */
    {"cabs", MATH_SUPPLIED, NO_VECTORS},
    {"cacos", MATH_SUPPLIED, NO_VECTORS},
    {"cacosh", MATH_SUPPLIED, NO_VECTORS},
    {"carg", MATH_SUPPLIED, NO_VECTORS},
    {"casin", MATH_SUPPLIED, NO_VECTORS},
    {"casinh", MATH_SUPPLIED, NO_VECTORS},
    {"catan", MATH_SUPPLIED, NO_VECTORS},
    {"catanh", MATH_SUPPLIED, NO_VECTORS},
    {"ccos", MATH_SUPPLIED, NO_VECTORS},
    {"ccosh", MATH_SUPPLIED, NO_VECTORS},
    {"cexp", MATH_SUPPLIED, NO_VECTORS},
    {"clog", MATH_SUPPLIED, NO_VECTORS},
    {"cpow", MATH_SUPPLIED, NO_VECTORS},
    {"cproj", MATH_SUPPLIED, NO_VECTORS},
    {"csin", MATH_SUPPLIED, NO_VECTORS},
    {"csinh", MATH_SUPPLIED, NO_VECTORS},
    {"csqrt", MATH_SUPPLIED, NO_VECTORS},
    {"ctan", MATH_SUPPLIED, NO_VECTORS},
    {"ctanh", MATH_SUPPLIED, NO_VECTORS},
    /* CUDA's */
    {"cospi", MATH_SUPPLIED, NO_VECTORS},
    {"cyl_bessel_i0", MATH_SUPPLIED, NO_VECTORS},
    {"cyl_bessel_i1", MATH_SUPPLIED, NO_VECTORS},
    {"erfcinv", MATH_SUPPLIED, NO_VECTORS},
    {"erfcx", MATH_SUPPLIED, NO_VECTORS},
    {"erfinv", MATH_SUPPLIED, NO_VECTORS},
    {"exp10", MATH_SUPPLIED, NO_VECTORS},
    {"j0", MATH_SUPPLIED, NO_VECTORS},
    {"j1", MATH_SUPPLIED, NO_VECTORS},
    {"jn", MATH_SUPPLIED, NO_VECTORS},
    {"norm", MATH_SUPPLIED, NO_VECTORS},
    {"normcdf", MATH_SUPPLIED, NO_VECTORS},
    {"normcdfinv", MATH_SUPPLIED, NO_VECTORS},
    {"rcbrt", MATH_SUPPLIED, NO_VECTORS},
    {"sinpi", MATH_SUPPLIED, NO_VECTORS},
    {"y0", MATH_SUPPLIED, NO_VECTORS},
    {"y1", MATH_SUPPLIED, NO_VECTORS},
    {"yn", MATH_SUPPLIED, NO_VECTORS},
};

const math_function *math_function_named(const char *name) {
    for (const math_function *m = functions; m < functions + COUNT(functions); m++) {
        const size_t length = strlen(m->name);
        if (starts_with(name, m->name) && (!name[length] || !strcmp(name + length, "f")))
            return m;
    }
    return NULL;
}

const math_function *math_function_of(LLVMValueRef function) {
    if (!LLVMIsDeclaration(function))
        return NULL;
    if (!LLVMGetIntrinsicID(function))
        return math_function_named(name_of(function));
    const char *name = name_of(function) + strlen("llvm.");
    const math_function *m = math_function_named(text_of("%.*s", (int)strcspn(name, "."), name));
    return m && m->home == MATH_IN_LIBRARY ? m : NULL;
}
