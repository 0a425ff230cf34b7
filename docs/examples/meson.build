# Each example's program, and its file of kernels.
examples = {
  'first': ['first-program', 'saxpy'],
  'heat': ['kport-demo', 'heat'],
  'bugs': ['bugs-example', 'bugs'],
  'reduction': ['reduction-example', 'reductions'],
  'matmul': ['matmul-example', 'matmul'],
  'pipeline': ['pipeline-example', 'tally'],
  'monte-carlo': ['monte-carlo-example', 'darts'],
}
mpi = dependency('mpich', required: false)
if mpi.found()
  examples += {'mpi': ['mpi-example', 'slab']}
endif

foreach folder, names : examples
  kernels = custom_target(
    names[1] + '.kp.c',
    input: folder / names[1] + '.c',
    output: [names[1] + '.kp.c', names[1] + '.kp.h'],
    command: compile_kernels['command'] + ['--check'],
    depfile: '@BASENAME@.d',
  )
  executable(names[0], folder / 'main.c', kernels, dependencies: [kport_algorithms_dep, libm, folder == 'mpi' ? mpi : []])
endforeach

transpose = custom_target(
  'transpose.kp.c',
  input: 'cuda/transpose.cu',
  output: ['transpose.kp.c', 'transpose.kp.h'],
  command: compile_kernels['command'] + ['--check', '--instantiate', 'transpose_floats=transpose<float, 16>'],
  depfile: '@BASENAME@.d',
)
executable('cuda-example', 'cuda/main.c', transpose, dependencies: kport_dep)

eigen = dependency('eigen3', required: false, include_type: 'system')
# Eigen is slow to compile, so the builds that only test the runtime leave it out.
is_plain_build = not meson.is_cross_build() and get_option('b_sanitize') == 'none'
has_eigen = eigen.found() and is_plain_build and add_languages('cpp', native: false, required: false)
if has_eigen
  eigen_flags = ['-I', eigen.get_variable('prefix') / 'include/eigen3']
  kalman = custom_target(
    'kalman.kp.cpp',
    input: 'kalman/kalman.cpp',
    output: ['kalman.kp.cpp', 'kalman.kp.h'],
    command: compile_kernels['command'] + eigen_flags + ['--check'],
    depfile: '@BASENAME@.d',
  )
  executable(
    'kalman-example', 'kalman/main.cpp', kalman,
    dependencies: [kport_dep, eigen],
    # conda-forge's OpenCL runtimes do not load beside an older libstdc++.
    link_args: '-static-libstdc++',
    override_options: ['cpp_std=c++17'],
  )
endif

executable('blob-example', 'blob/main.c', dependencies: kport_dep)
