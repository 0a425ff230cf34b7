sim_options = {
  'include_directories': own_include,
  'dependencies': system,
  'gnu_symbol_visibility': 'hidden',
}
sim_sources = files('launch.c', 'layout.c', 'memory.c', 'modules.c', 'state.c', 'streams.c')
sim_support = static_library('sim-support', blob_sources, block_runner_sources, level_sources, kwargs: sim_options)

sim_folder = meson.current_build_dir()
shared_library('cuda', sim_sources, 'cuda.c', soversion: '1', link_with: sim_support, kwargs: sim_options)
shared_library('amdhip64', sim_sources, 'hip.c', soversion: '7', c_args: '-DSIM_HIP', link_with: sim_support, kwargs: sim_options)
subdir('old')

if cc.has_header('CL/cl_layer.h')
  opencl_layer = shared_module('opencl-layer', 'opencl_layer.c', dependencies: system)
endif
