algorithm_sources = files('arguments.c', 'cpu.c', 'layout.c', 'quicksort.c')
foreach name : ['compact', 'reduce', 'scan', 'sort']
  algorithm_sources += [files(name + '.c'), custom_target(
    name + '.kp.c',
    input: 'kernels' / name + '.c',
    output: [name + '.kp.c', name + '.kp.h'],
    command: compile_kernels['command'] + ['--check'],
    depfile: '@BASENAME@.d',
  )]
endforeach

cpu_targets = []
gpu_targets = []
foreach target : built_in_targets.replace('default', 'host,cuda,hip').split(',')
  cpu_targets += target in ['host', 'aarch64'] or target.startswith('x86-64') ? [target] : []
  gpu_targets += target in ['cuda', 'hip'] or target.startswith('sm_') or target.startswith('gfx') ? [target] : []
endforeach
algorithm_sources += custom_target(
  'cpu.kp.c',
  input: ['kernels/cpu_compact.c', 'kernels/cpu_reduce.c', 'kernels/cpu_scan.c', 'kernels/cpu_sort.c'],
  output: ['cpu.kp.c', 'cpu.kp.h'],
  command: compile_kernels['command'] + ['--targets', cpu_targets.length() > 0 ? ','.join(cpu_targets) : baseline_target],
  depfile: 'cpu.d',
)
foreach vectors, target : {'avx2': 'x86-64-v3', 'avx512': 'x86-64-v4'}
  algorithm_sources += custom_target(
    'quicksort_' + vectors + '.kp.c',
    input: ['kernels/quicksort' / vectors + '_32.c', 'kernels/quicksort' / vectors + '_64.c'],
    output: ['quicksort_' + vectors + '.kp.c', 'quicksort_' + vectors + '.kp.h'],
    command: compile_kernels['command'] + ['--targets', target],
    depfile: 'quicksort_' + vectors + '.d',
  )
endforeach
foreach name : ['gpu_scan', 'gpu_sort']
  algorithm_sources += custom_target(
    name + '.kp.c',
    input: 'kernels' / name + '.c',
    output: [name + '.kp.c', name + '.kp.h'],
    command: compile_kernels['command'] + ['--targets', gpu_targets.length() > 0 ? ','.join(gpu_targets) : 'cuda'],
    depfile: '@BASENAME@.d',
  )
endforeach

libkport_algorithms = shared_library(
  'kport_algorithms', algorithm_sources,
  dependencies: kport_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: folders['lib'],
  install_rpath: '$ORIGIN',
  kwargs: library_version,
)
kport_algorithms_dep = declare_dependency(link_with: libkport_algorithms, dependencies: kport_dep, variables: {'kportcc': 'kportcc'})
meson.override_dependency('kport-algorithms', kport_algorithms_dep)
