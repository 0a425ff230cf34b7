# The interpreters do nearly all the work of a simulated card, so they are built for speed, also beside sanitizers.
interpreter_options = {
  'include_directories': test_include,
  'c_args': cc.get_supported_arguments('-march=native', '-fvect-cost-model=dynamic', '-Wno-c2y-extensions') + ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-fno-strict-aliasing', '-g1'],
  'override_options': ['b_sanitize=none'],
  'gnu_symbol_visibility': 'hidden',
}
sim_llvm = find_program('llvm-config-22', 'llvm-config')
sim_llvm_folders = run_command(sim_llvm, '--includedir', '--libdir', check: true).stdout().split()
disassembler = declare_dependency(
  compile_args: ['-isystem', sim_llvm_folders[0]],
  dependencies: cc.find_library('LLVM', dirs: sim_llvm_folders[1]),
)
card = static_library('card', 'card/access.c', 'card/atomics.c', 'card/fault.c', 'card/grid.c', 'card/lanes.c', kwargs: interpreter_options)
ptx_interpreter = static_library(
  'ptx', 'ptx/arithmetic.c', 'ptx/compile.c', 'ptx/conditions.c', 'ptx/decode.c', 'ptx/execute.c', 'ptx/module.c', 'ptx/narrow.c', 'ptx/text.c', 'ptx/warp.c',
  kwargs: interpreter_options,
)
amd_interpreter = static_library(
  'amd', 'amd/compute.c', 'amd/control.c', 'amd/disassemble.c', 'amd/floats.c', 'amd/image.c', 'amd/memory.c', 'amd/metadata.c',
  'amd/registers.c', 'amd/scalar.c', 'amd/syntax.c', 'amd/vector.c', 'amd/wave.c',
  dependencies: disassembler,
  kwargs: interpreter_options,
)

sim_sources = files('cubin.c', 'graphs.c', 'launch.c', 'memory.c', 'modules.c', 'state.c', 'streams.c')
sim_flags = ['-DPTXAS="@0@"'.format(nvcc.found() ? cuda_folder / 'bin/ptxas' : 'ptxas')]
sim_options = {'include_directories': [own_include, include_directories('.')], 'gnu_symbol_visibility': 'hidden'}
cuda_options = sim_options + {'link_whole': [card, ptx_interpreter], 'dependencies': system + [libm]}
hip_options = sim_options + {'link_whole': [card, amd_interpreter], 'dependencies': system + [libm, disassembler]}

sim_folder = meson.current_build_dir()
simulated_drivers = [
  shared_library('cuda', sim_sources, 'cuda.c', soversion: '1', c_args: sim_flags, kwargs: cuda_options),
  shared_library('amdhip64', sim_sources, 'hip.c', soversion: '7', c_args: sim_flags + ['-DSIM_HIP'], kwargs: hip_options),
]
alias_target('simulated-drivers', simulated_drivers)
subdir('old')

# Meson would remember for good that a header was missing, but looks for a dependency again.
if dependency('OpenCL-Headers', required: false).found()
  opencl_layer = shared_module('opencl-layer', 'opencl_layer.c', dependencies: system)
endif
