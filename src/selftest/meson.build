conformance_kernels = {}
foreach name : ['atomics', 'basics', 'folds', 'loops', 'numerics', 'sync', 'warps']
  conformance_kernels += {name: custom_target(
    name + '.kp.c',
    input: 'kernels' / name + '.c',
    output: [name + '.kp.c', name + '.kp.h'],
    kwargs: compile_kernels,
  )}
endforeach

selftest_sources = files(
  'runner.c', 'fixtures.c', 'timing.c', 'launches.c', 'loops.c', 'divisions.c', 'sync.c', 'atomics.c', 'warps.c',
  'numerics.c', 'queues.c', 'memory.c', 'algorithms.c', 'folds.c',
)
all_kernels = []
foreach name, generated : conformance_kernels
  all_kernels += generated
endforeach

selftest = executable(
  'kport-selftest', selftest_sources, all_kernels,
  include_directories: own_include,
  dependencies: [kport_algorithms_dep, libm] + system,
  install: true,
  install_dir: get_option('libexecdir'),
  install_rpath: '$ORIGIN' / relative['libdir from libexecdir'],
)
