/* What a module tells of its kernels and variables. */
#include "module.h"

size_t kp_module_kernel_count(const kp_module *module) {
    return KP_HAS(module) ? module->blob.kernel_count : 0;
}

size_t kp_module_variable_count(const kp_module *module) {
    return KP_HAS(module) ? module->blob.variable_count : 0;
}

kp_status kp_module_describe_kernel(const kp_module *module, size_t index, kp_kernel_info *out_info) {
    KP_NEED(module);
    KP_NEED(out_info);
    if (index >= module->blob.kernel_count)
        return kp_fail(KP_ERR_NOT_FOUND, "there is no kernel number %zu; the module has %u", index,
                       module->blob.kernel_count);
    const kp_blob_kernel *k = &module->blob.kernels[index];
    *out_info = (kp_kernel_info){k->name, k->place, k->params, k->arg_count, .rank = (int32_t)k->rank};
    return KP_OK;
}

kp_status kp_module_describe_variable(const kp_module *module, size_t index, kp_variable_info *out_info) {
    KP_NEED(module);
    KP_NEED(out_info);
    if (index >= module->blob.variable_count)
        return kp_fail(KP_ERR_NOT_FOUND, "there is no variable number %zu; the module has %u", index,
                       module->blob.variable_count);
    const kp_blob_variable *v = &module->blob.variables[index];
    *out_info = (kp_variable_info){v->name, v->type, v->size, .is_constant = v->flags & KP_VARIABLE_CONSTANT};
    return KP_OK;
}
