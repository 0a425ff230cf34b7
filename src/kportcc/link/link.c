#include "link.h"
#include "quirks/quirks.h"

static const step steps[] = {
    {ALL, RUN(mend_source), .each_source = IN_ANY},
    {ALL, RUN(refuse_conflicts)},
    {ALL, RUN(nest_ranges), .each_source = IN_CPP},
    {ALL, RUN(mark_failures), .each_source = IN_CPP},
    {ALL, RUN(pin_definitions)},
    {ALL, RUN(set_names_apart)},
    {ALL, RUN(make_sort_iterative), .each_source = IN_CPP},
    {ALL, RUN(normalise_cpp), .each_source = IN_CPP},
    {ALL, RUN(forget_type_descriptions), .each_source = IN_CPP},
    {ALL, RUN(route_printf), .each_source = IN_CPP},
    {ALL, RUN(place_cuda_shared), .each_source = IN_CUDA | IN_HIP},
    {ALL, RUN(clamp_shifts), .each_source = IN_CUDA},
    {ALL, RUN(keep_inline_functions_apart), .each_source = IN_HIP},
    {ALL, RUN(join_modules)},

    {ALL, RUN(respell_loop_hints)},
    {ALL, RUN(resolve_aliases)},
    {ALL, RUN(link_supplied)},
    {ALL, RUN(adopt_prototypes)},
    {ALL, RUN(settle_unset_variables)},
    {ALL, RUN(fold_long_doubles)},
    {ALL, RUN(define_arithmetic)},
    {ALL, RUN(allow_unset_values)},
    {SPIRV, RUN(restore_spirv_convention)},
    {ALL, RUN(order_shared_arrays)},
};

const step_list link_steps = STEPS(steps);

LLVMModuleRef link_sources(program *p, target_family family, words bitcode) {
    unit u = {p, family, .module = NULL};
    FOR_EACH(path, bitcode)
        PUSH(u.parts, read_module(*path));
    run_steps(link_steps, &u);
    return u.module;
}

reach find_reach(program *p) {
    LLVMModuleRef module = link_sources(p, NATIVE_FAMILY, p->analysed);
    values roots = {0};
    FOR_EACH(k, p->kernels)
        PUSH(roots, find_kernel(module, k));
    FOR_EACH(v, p->variables)
        PUSH(roots, find_global(module, v->symbol));
    const values reached = reached_from_all(roots);
    reach found = {0};
    FOR_EACH(global, reached)
        if (LLVMIsAFunction(*global) && !LLVMIsDeclaration(*global))
            PUSH(found, (reached_function){name_of(*global), LLVMGetDebugLocLine(*global)});
    return found;
}
