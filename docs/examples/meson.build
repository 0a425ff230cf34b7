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

executable('blob-example', 'blob/main.c', dependencies: kport_dep)
