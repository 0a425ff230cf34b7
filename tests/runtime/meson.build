blobs = {}
foreach name, source : {'basics': '../../src/selftest/kernels/basics.c', 'saxpy': '../../docs/examples/first/saxpy.c'}
  blobs += {name: custom_target(name + '.kpb', input: source, output: name + '.kpb', kwargs: compile_kernels)}
endforeach

blobs += {'seed': custom_target(
  'seed.kpb',
  input: '../fuzz/seed.c',
  output: 'seed.kpb',
  command: compile_kernels['command'] + ['--targets', 'spirv'],
  depfile: 'seed.d',
  build_by_default: true,
)}

runtime_options = {
  'include_directories': [test_include, include_directories('../../src/selftest')],
  'c_args': ['-DBASICS_BLOB="@0@"'.format(blobs['basics'].full_path()), '-DSMALL_BLOB="@0@"'.format(blobs['saxpy'].full_path()), '-DHAS_PTXAS=@0@'.format(nvcc.found())],
  'dependencies': system + [kport_dep, cmocka],
}
basics = conformance_kernels['basics']
drivers = executable('drivers', 'drivers.c', link_with: libkport_algorithms, kwargs: runtime_options)
contracts = executable('contracts', 'contracts.c', blob_sources, kwargs: runtime_options)
stress = executable('stress', 'stress.c', basics, kwargs: runtime_options)
growth = executable('growth', 'growth.c', basics, kwargs: runtime_options)
executable('guest', 'guest.c', kwargs: runtime_options + {'dependencies': system + [kport_dep, libm]})
kernel_runners = [
  executable('scenarios', 'scenarios.c', basics, kwargs: runtime_options),
  executable('run-kernels', 'run_kernels.c', include_directories: test_include, dependencies: system + [kport_dep]),
  executable('digests', 'digests.c', dependencies: kport_dep),
  executable('reference-run', 'reference/run.c', dependencies: system, export_dynamic: true, gnu_symbol_visibility: 'default'),
]
if mpi.found() and hwloc.found()
  executable('rank', 'rank.c', machine_sources, include_directories: own_include, dependencies: [kport_dep, mpi, hwloc] + system)
endif

runtime_test = {'protocol': 'tap', 'timeout': 600}
foreach backend : ['cuda', 'hip']
  suites = is_sanitized and backend == 'cuda' ? ['long'] : ['runtime', 'quick']
  test(backend + ' driver', drivers, env: test_env + devices[backend], depends: [blobs['basics'], blobs['saxpy']], suite: suites, kwargs: runtime_test)
  test(backend + ' contracts', contracts, env: test_env + devices[backend], suite: 'runtime', kwargs: runtime_test)
endforeach

test('hip driver, with its own graphs', drivers, env: test_env + devices['hip'] + {'KPORT_HIP_GRAPHS': '1'}, depends: [blobs['basics'], blobs['saxpy']], suite: 'runtime', kwargs: runtime_test)
test('growth of graphs', growth, env: test_env, suite: 'runtime', kwargs: runtime_test)

foreach device, operations : {'pthreads': 300000, 'omp': 30000, 'cuda': 10000, 'hip': 10000, 'pocl': 10000, 'intel': 10000}
  if device in devices
    env = test_env + devices[device]
    count = operations / (is_sanitized ? 5 : 1)
    test(device + ' stress', stress, env: env + {'KPORT_STRESS_OPERATIONS': count.to_string()}, suite: 'runtime', kwargs: runtime_test)
  endif
endforeach
test(
  'ten million operations', stress,
  env: test_env + devices['pthreads'] + {'KPORT_STRESS_OPERATIONS': '10000000'},
  suite: 'long',
  kwargs: runtime_test,
)

# A sanitizer has its own malloc.
if not is_sanitized and cc.has_function('_dl_find_object')
  shortage = executable('shortage', 'shortage.c', 'failing_libc.c', basics, conformance_kernels['sync'], export_dynamic: true, kwargs: runtime_options)
  foreach device : ['pthreads', 'omp', 'cuda', 'pocl']
    if device in devices
      test(device + ' shortage', shortage, env: test_env + devices[device] + {'KPORT_THREADS': '3'}, suite: device == 'pocl' ? 'long' : 'runtime', kwargs: runtime_test)
    endif
  endforeach
elif not is_sanitized
  absent += {'shortage': {'reason': 'it needs glibc 2.35', 'suite': 'runtime'}}
endif
