fault_blobs = []
foreach name, flags : {'faulty': ['--check'], 'fixed': ['--check', '-DFIXED'], 'plain': []}
  fault_blobs += custom_target(
    name + '.kpb',
    input: 'faults.c',
    output: name + '.kpb',
    command: compile_kernels['command'] + flags + ['--targets', baseline_target],
    depfile: name + '.d',
    build_by_default: true,
  )
endforeach

findings = executable(
  'findings', 'findings.c', blob_sources,
  c_args: ['-DSOURCE="@0@"'.format(meson.current_source_dir() / 'faults.c'), '-DBLOBS="@0@"'.format(meson.current_build_dir())],
  include_directories: test_include,
  dependencies: [kport_dep, cmocka],
)
foreach backend : ['pthreads', 'omp']
  test('findings on ' + backend, findings, env: test_env + devices[backend] + {'KPORT_CHECK': '1'}, depends: fault_blobs, protocol: 'tap', suite: is_native ? ['check', 'quick'] : ['long'], timeout: 300)
endforeach
