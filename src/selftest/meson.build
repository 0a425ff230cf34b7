conformance_modules = {'languages': files('kernels/languages.c', 'kernels/cpp.cpp')}
foreach name : ['atomics', 'basics', 'folds', 'loops', 'numerics', 'sync', 'warps']
  conformance_modules += {name: files('kernels' / name + '.c')}
endforeach

conformance_kernels = {}
foreach name, sources : conformance_modules
  conformance_kernels += {name: custom_target(
    name + '.kp.c',
    input: sources,
    output: [name + '.kp.c', name + '.kp.h'],
    command: compile_kernels['command'],
    depfile: name + '.d',
  )}
endforeach

selftest_sources = files(
  'runner.c', 'fixtures.c', 'timing.c', 'launches.c', 'loops.c', 'divisions.c', 'sync.c', 'atomics.c', 'warps.c',
  'numerics.c', 'queues.c', 'graphs.c', 'failures.c', 'memory.c', 'algorithms.c', 'folds.c', 'languages.c',
  'numbers.c', 'cpu_algorithms.c',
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
